"""Finds a student's identifiers in the cells of their line: by the headings, or else by shape."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

from raurau_platform.grading import vocabulary as words
from raurau_platform.grading.student import Student

# The fields of `Student` that tell one from another.
NUMBERS = ("platform_id", "student_number")
IDENTIFIERS = (*NUMBERS, "login", "email")
LONGEST_IDENTIFIER = 120

ADDRESS = re.compile(r"[^\s<>(),;]+@[^\s<>(),;]+")
_NUMBER = re.compile(r"(?!100$)\d{3,}")
_NUMBER_WITH_LETTERS = re.compile(r"[A-Za-z]{1,3}\d{3,}[A-Za-z]?|[su]\d+")
_LOGIN = re.compile(r"[a-z][a-z\d._-]{2,}")
_UNIX_TIME = re.compile(r"(1[6-9]|2[01])\d{8}")


@lru_cache(maxsize=4096)
def field_of(heading: str) -> str | None:
    """The field of `Student` that a column with this heading holds."""
    fields = {
        "platform_id": words.PLATFORM_ID,
        "student_number": words.STUDENT_NUMBER,
        "login": words.LOGIN,
        "email": words.EMAIL,
        "group": words.GROUP,
    }
    if heading in words.OF_SOMEONE_ELSE:
        return None
    return next((field for field, known in fields.items() if heading in known), None)


def fields_by_heading(cells: Iterable[tuple[str, str]]) -> dict[str, str]:
    """The fields in these cells, each given with its heading. Of two alike, the first counts."""
    found: dict[str, str] = {}
    for heading, cell in cells:
        field = field_of(heading)
        if field and field not in found and (value := _value(field, cell)):
            found[field] = value[:LONGEST_IDENTIFIER]
    return found


def _value(field: str, cell: str) -> str:
    cell = cell.strip().lstrip("#")  # Brightspace puts that in front
    if field == "email":
        return next(iter(ADDRESS.findall(cell[: 10 * LONGEST_IDENTIFIER])), "")
    cell = re.sub(r"^(\d+)[.,]0$", r"\1", cell)  # a number that has been through a spreadsheet
    numbered = re.fullmatch(r"(\D+)(\d+)", cell)  # Moodle's "Participant 31"
    if field == "platform_id" and numbered and numbered[1] in words.LEARNER:
        return numbered[2]
    return cell if any(map(str.isalnum, cell)) else ""


def field_by_shape(cell: str, name: str) -> str | None:
    """The field that a cell seems to hold, where no heading says."""
    if len(cell) > LONGEST_IDENTIFIER:
        return None
    if ADDRESS.fullmatch(cell):
        return "email"
    if _NUMBER.fullmatch(cell) or _NUMBER_WITH_LETTERS.fullmatch(cell):
        return "platform_id" if cell.isdigit() else "student_number"
    if _LOGIN.fullmatch(cell) and any(w[:3] in cell for w in words.folded(name).split() if w[1:]):
        return "login"
    return "group" if cell in words.GROUP_NAME else None


def with_fields_by_shape(student: Student, cells: Iterable[str]) -> Student:
    """Fill a student's empty fields from cells that have no heading."""
    for cell in cells:
        field = field_by_shape(cell, student.name)
        if field == "platform_id" and student.platform_id:
            field = "student_number"
        is_known = any(cell == getattr(student, each) for each in IDENTIFIERS)
        if field and not (is_known or getattr(student, field)):
            student = replace(student, **{field: cell})
    return student


def with_details(student: Student, details: str) -> Student:
    """The student with other details. A field stays only if its value is still among them."""
    fields = (*IDENTIFIERS, "group")
    gone = {field: "" for field in fields if not mentions(details, getattr(student, field))}
    return with_fields_by_shape(replace(student, details=details, **gone), parts_of(details))


def mentions(details: str, value: str) -> bool:
    """Whether the value stands in the details, and not just as a part of a longer one."""
    return f", {value}," in f", {', '.join(parts_of(details))},"


def parts_of(details: str) -> list[str]:
    return [part.strip().lstrip("#") for part in details.split(",") if part.strip()]


def without_repeated(students: Sequence[Student]) -> list[Student]:
    """Clear each identifier that several of these students have, since it identifies nobody."""
    uses = Counter((field, getattr(each, field)) for each in students for field in IDENTIFIERS)
    return [
        replace(each, **{f: "" for f in IDENTIFIERS if uses[f, getattr(each, f)] > 1})
        for each in students
    ]


def is_mark(cell: str) -> bool:
    """Whether a cell looks like a grade, such as 7, 9.5 or 80 %."""
    return bool(re.fullmatch(r"-?(\d{1,3}|\d+[.,]\d{1,6}) ?(%|/ ?\d+)?", cell))


def is_time(cell: str) -> bool:
    """A date, a time of day, or the seconds since 1970 that Moodle writes."""
    is_written_out = re.search(r"\d:\d\d|^\d{1,4}[./-]\d\d?[./-]\d{2,4}\b", cell)
    return bool(is_written_out or _UNIX_TIME.fullmatch(cell))
