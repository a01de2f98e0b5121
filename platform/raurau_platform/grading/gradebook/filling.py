"""Decides what goes into each row of a gradebook, and names whoever gets nothing."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from enum import StrEnum
from functools import cached_property
from hashlib import sha256
from typing import Any

from raurau_platform.core.errors import Refused
from raurau_platform.grading.gradebook.book import FilledFile, Gradebook
from raurau_platform.grading.gradebook.points import Line, Scale, Scheme, is_house, yardstick_name
from raurau_platform.grading.identifiers import with_details
from raurau_platform.grading.matching import (
    Pairing,
    Students,
    pair_by_field,
    pair_by_identifiers,
    pair_by_name,
)
from raurau_platform.grading.student import Student

ANY, NAME = "any", "name"
MATCH_BY = {
    ANY: "any ID, login or email address",
    "platform_id": "the platform's ID alone",
    "student_number": "the student number alone",
    "login": "the login alone",
    "email": "the email address alone",
    NAME: "any of these, or else the whole name",
}
_BARS = 10


class Cause(StrEnum):
    """Why a student is not matched."""

    ONLY_IN_GRADEBOOK = "only_in_gradebook"
    ONLY_IN_RESULTS = "only_in_results"
    SEVERAL = "several"
    OTHER_NAME = "other_name"
    NAME_ONLY = "name_only"


_EXPLANATIONS = {
    Cause.ONLY_IN_GRADEBOOK: "is only in the gradebook",
    Cause.ONLY_IN_RESULTS: "is not in the gradebook",
    Cause.SEVERAL: "cannot be matched one to one with",
    Cause.OTHER_NAME: "shares an identifier, but may not be the same person as",
    Cause.NAME_ONLY: "has no identifier in common, only the name, with",
}


@dataclass(frozen=True)
class Matched:
    row: int
    student: Student
    """As the gradebook has them."""
    line: Line
    result: float | None
    points: float | None
    """None leaves the cell as it is."""
    before: str


@dataclass(frozen=True)
class Unmatched:
    who: str
    cause: Cause
    others: Sequence[str] = ()

    def __str__(self) -> str:
        return f"{self.who} {_EXPLANATIONS[self.cause]} {' and '.join(self.others)}".strip() + "."


@dataclass(frozen=True)
class Bar:
    low: float
    high: float
    students: int


class Filling:
    """The points for one column of a gradebook. `lines` are a finished tournament's grades."""

    def __init__(
        self,
        book: Gradebook,
        column: str,
        lines: Sequence[Line],
        scheme: Scheme,
        match_by: str = ANY,
    ) -> None:
        self.book, self.column, self.scale = book, book.find_column(column), Scale(scheme, lines)
        self._lines = {n: line for n, line in enumerate(lines) if not is_house(line)}
        self._students = {n: _student_of(line) for n, line in self._lines.items()}
        self._pairing = _pair(self._students, book.students, match_by)

    @property
    def heading(self) -> str:
        return self.book.headings[self.column]

    @cached_property
    def matched(self) -> list[Matched]:
        """In the order of the standings."""
        return [
            Matched(
                row,
                self.book.students[row],
                line,
                self.scale.result_of(line),
                self.scale.points_of(line),
                self.book.cell(row, self.column),
            )
            for n, line in self._lines.items()
            if (row := self._pairing.pairs.get(n)) is not None
        ]

    @cached_property
    def points(self) -> dict[int, float]:
        return {each.row: each.points for each in self.matched if each.points is not None}

    @cached_property
    def unmatched(self) -> list[Unmatched]:
        pairing, rows = self._pairing, self.book.students
        by_name = pair_by_name(*_unlinked(pairing, self._students, rows))
        found = []
        for n in (n for n in self._students if n not in pairing.pairs):
            links = pairing.links.get(n, {})
            if len(links) > 1 or any(len(pairing.links_back[row]) > 1 for row in links):
                cause = Cause.SEVERAL
            elif links:
                cause = Cause.OTHER_NAME
            else:
                links = by_name.links.get(n, {})
                cause = Cause.NAME_ONLY if links else Cause.ONLY_IN_RESULTS
            found.append(Unmatched(self._label(n), cause, list(map(self._row_label, links))))
        return found + [
            Unmatched(self._row_label(row), Cause.ONLY_IN_GRADEBOOK)
            for row in rows
            if row not in pairing.links_back and row not in by_name.links_back
            if self.book.is_a_student(row)
        ]

    @property
    def other_maximum(self) -> float | None:
        """The points that the platform says this column is out of, if they are not the scheme's."""
        maximum = self.book.maximum_of(self.column)
        return maximum if maximum and maximum != self.scale.scheme.points else None

    @property
    def histogram(self) -> list[Bar]:
        """Each bar includes its low end, and the last also its high end."""
        width = self.scale.scheme.points / _BARS
        bars = [min(int(points / width + 1e-9), _BARS - 1) for points in self.points.values()]
        return [Bar(n * width, (n + 1) * width, bars.count(n)) for n in range(_BARS)]

    @property
    def digest(self) -> str:
        """Equal for two fillings that put the same points into the same cells."""
        return sha256(repr((self.column, self.points)).encode()).hexdigest()

    def summary(self) -> dict[str, Any]:
        """All that the teacher should see before importing the file, as plain data."""
        students = [
            {"line": self.book.line_of(each.row), **asdict(each.student)}
            | {key: each.line.get(key) for key in ("bot", "rank", "status", "failure")}
            | {"result": each.result, "points": each.points, "before": each.before}
            for each in self.matched
        ]
        return {
            "column": self.heading,
            "maximum": self.book.maximum_of(self.column),
            "scheme": self.scale.description,
            "students": students,
            "unmatched": [asdict(each) | {"message": str(each)} for each in self.unmatched],
            "histogram": list(map(asdict, self.histogram)),
        }

    def file(self, name: str, as_csv: bool = False) -> FilledFile:
        if not self.matched:
            some = " ".join(map(str, self.unmatched[:3]))
            is_by_name = any(each.cause is Cause.NAME_ONLY for each in self.unmatched)
            cure = "Try matching them by name." if is_by_name else "Is it this class's gradebook?"
            raise Refused(f"No student is matched by an ID, a login or an address. {some} {cure}")
        return self.book.filled(name, self.column, self.points, as_csv)

    def _label(self, n: int) -> str:
        student = self._students[n]
        if not student.name:
            return f"The bot {yardstick_name(self._lines[n])}, which is no listed student's,"
        return f"{student.name} ({student.details})" if student.details else student.name

    def _row_label(self, row: int) -> str:
        student = self.book.students[row]
        about = ", ".join(filter(None, [student.details, f"line {self.book.line_of(row)}"]))
        return f"{student.name} ({about})".strip()


def _student_of(line: Line) -> Student:
    student = Student(**{each.name: str(line.get(each.name) or "") for each in fields(Student)})
    # The results folders of release 17ea3fa have no columns for identifiers.
    return student if "email" in line else with_details(student, student.details)


def _pair(students: Students, rows: Students, match_by: str) -> Pairing:
    if match_by not in (ANY, NAME):
        return pair_by_field(students, rows, match_by)
    pairing = pair_by_identifiers(students, rows)
    if match_by == NAME:
        return Pairing(pairing.links | pair_by_name(*_unlinked(pairing, students, rows)).links)
    return pairing


def _unlinked(pairing: Pairing, students: Students, rows: Students) -> tuple[Students, Students]:
    return (
        {n: each for n, each in students.items() if n not in pairing.links},
        {row: each for row, each in rows.items() if row not in pairing.links_back},
    )
