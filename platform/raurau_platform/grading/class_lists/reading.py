"""The students of a class list, and why each other line is left out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from raurau_platform.core.errors import Refused
from raurau_platform.core.names import clean_name, name_key
from raurau_platform.grading import identifiers
from raurau_platform.grading import vocabulary as words
from raurau_platform.grading.class_lists import layout
from raurau_platform.grading.class_lists.layout import TwoReadings
from raurau_platform.grading.class_lists.rows import (
    MAX_STUDENTS,
    Row,
    Table,
    read_table,
    too_many_students,
)
from raurau_platform.grading.student import Student
from raurau_platform.grading.vocabulary import is_detail, is_word

LONGEST_NAME = 120
LONGEST_DETAILS = 240
_NO_HEADING = Row(0, ())
_HEADING, _TITLE = "a heading", "a title or a remark"


@dataclass(frozen=True, order=True)
class SkippedLine:
    line: int
    text: str
    reason: str


@dataclass(frozen=True)
class ParsedList:
    students: dict[int, Student]
    """By line."""
    skipped: list[SkippedLine]
    name_columns: list[int]
    """Counted from 1."""


def read_class_list(
    text: str, name_columns: Sequence[int] = (), first_line: int | None = None
) -> ParsedList:
    """Raises `TwoReadings` unless the list, or the choice given, leaves no doubt."""
    reader = _Reader(read_table(text))
    reader.find_students(first_line, has_columns=bool(name_columns))
    reader.choose_columns([number - 1 for number in name_columns])
    students = reader.students()
    if len(students) > MAX_STUDENTS:
        raise too_many_students()
    return ParsedList(students, sorted(reader.skipped), [n + 1 for n in reader.columns])


def name_words(name: str) -> list[str]:
    """A name's words as they are compared, with the given name first."""
    return name_key(_given_name_first(name)).replace(",", " ").split()


def _given_name_first(name: str) -> str:
    family, *given = name.split(",")
    return f"{given[0]} {family}" if len(given) == 1 and given[0] not in words.SUFFIX else name


class _Reader:
    def __init__(self, table: Table) -> None:
        self.table, self.rows = table, table.rows
        self.heading = _NO_HEADING
        self.skipped: list[SkippedLine] = []
        self.columns: list[int] = []
        self.is_chosen = False

    def skip(self, rows: list[Row], reason: str) -> None:
        self.skipped += [SkippedLine(row.line, row.text, reason) for row in rows]
        lines = {row.line for row in rows}
        self.rows = [row for row in self.rows if row.line not in lines]
        if not self.rows:
            raise Refused("The class list is empty. Paste one student a line.")

    def find_students(self, first_line: int | None, has_columns: bool) -> None:
        heading = layout.find_heading(self.rows)
        if heading and heading.line < (first_line or heading.line + 1):
            self.heading = heading
            titles = [row for row in self.rows if row.line < heading.line]
            if not first_line:
                layout.check_titles(titles, heading)
            self.skip(titles, _TITLE)
            self.skip([heading], _HEADING)
        self.skip([r for r in self.rows if r.line < (first_line or 0)], "above the first student")
        self._skip_later_headings()
        remarks = [row for row in self.rows if row.line != first_line and layout.is_remark(row)]
        if len(remarks) < len(self.rows):
            self.skip(remarks, _TITLE)
        if self.heading is _NO_HEADING and not first_line and layout.may_be_no_student(self.rows):
            if not has_columns:
                cause = f"Line {self.rows[0].line} may be a student, or a title or a heading."
                raise TwoReadings(cause, self.rows)
            self.skip(self.rows[:1], _HEADING)

    def _skip_later_headings(self) -> None:
        known = [words.folded(cell) for cell in self.heading.cells]
        for row in self.rows:
            if [words.folded(cell) for cell in row.cells] == known:
                self.skip([row], _HEADING)
            elif sum(map(words.is_heading, row.cells)) > max(len(row.filled) // 2, 1) and any(
                words.is_name_heading(cell) and not words.is_role(cell) for cell in row.cells
            ):
                raise Refused(f"Another table begins on line {row.line}. Add one list at a time.")

    def choose_columns(self, chosen: list[int]) -> None:
        for column in chosen:
            if column < 0 or not any(row[column] for row in self.rows):
                raise Refused(f"Column {column + 1} holds no names.")
        try:
            self.columns = self._guess_columns()
        except TwoReadings:
            if not chosen:
                raise
        if chosen and chosen != self.columns:
            self.columns, self.is_chosen = list(dict.fromkeys(chosen)), True

    def _guess_columns(self) -> list[int]:
        if len(self.heading.filled) > 1:
            named = [n for n, cell in enumerate(self.heading.cells) if words.is_name_heading(cell)]
            if len(named) == 1 and self.table.is_typed:
                self.rows = [_rejoined(row, named[0], self.heading) for row in self.rows]
            if columns := layout.columns_by_heading(self.heading, self.rows) or named[:1]:
                return columns
        columns = layout.columns_by_content(self.table, self.rows)
        return columns or [next(n for n, cell in enumerate(self.rows[0].cells) if cell)]

    def students(self) -> dict[int, Student]:
        self._skip_others()
        as_written = self._is_plain()
        found: dict[int, Student] = {}
        lines: dict[tuple[str, ...], int] = {}
        taken: set[tuple[str, str]] = set()
        for row in self.rows:
            student = self._student(row, as_written, in_full=as_written)
            first = lines.setdefault(self._identity(row, student), row.line)
            if first != row.line:
                self.skipped.append(SkippedLine(row.line, row.text, f"a repeat of line {first}"))
                continue
            if (name_key(student.name), student.details) in taken:
                student = self._student(row, as_written, in_full=True)
            taken.add((name_key(student.name), student.details))
            found[row.line] = student
        return dict(zip(found, identifiers.without_repeated(list(found.values())), strict=True))

    def _skip_others(self) -> None:
        self.skip([row for row in self.rows if not self._name_cells(row)], "no name")
        # Canvas gives an ID to every student, whatever it calls its own lines.
        is_canvas = self.heading[1] == "ID" and "SIS" in self.heading[2]
        others = [
            row
            for row in self.rows
            if " ".join(self._name_cells(row)) in words.NOT_A_STUDENT or (is_canvas and not row[1])
        ]
        self.skip(others, "not a student")
        if len(self.columns) > 1 and self.heading.cells:
            self.skip([r for r in self.rows if len(r.filled) == 1 and is_detail(r.text)], _TITLE)
        for column in range(max(len(row.cells) for row in self.rows)):
            heading, cells = self.heading[column], (row[column] for row in self.rows)
            is_roles = heading in words.ROLE if heading else any(c in words.LEARNER for c in cells)
            if is_roles and column not in self.columns:
                self.skip([row for row in self.rows if row[column] in words.STAFF], "on the staff")

    def _name_cells(self, row: Row) -> list[str]:
        """The cells that make a row's name. A student who has none goes by their address."""
        cells = [row[column] for column in self.columns if row[column]]
        if self.is_chosen or len(self.heading.filled) > 1:
            return cells or [cell for cell in row.cells if "@" in cell][:1]
        return list(filter(is_word, cells)) or row.filled[:1]

    def _is_plain(self) -> bool:
        """Whether the list has only names, numbers and addresses. Its names then stay as typed."""
        others = [[c for n, c in enumerate(r.cells) if n not in self.columns] for r in self.rows]
        return (
            not self.is_chosen
            and all(each.reason == _HEADING for each in self.skipped)
            and not any(is_word(cell) for cells in others for cell in cells)
            and all(len(", ".join(filter(None, cells))) <= LONGEST_DETAILS for cells in others)
        )

    def _student(self, row: Row, as_written: bool, in_full: bool) -> Student:
        cells = self._name_cells(row)
        name = self._joined(row, cells, as_written)
        kept = {
            column: cell
            for column, cell in enumerate(row.cells)
            if cell and cell not in cells and not self._changes_over_time(row, column, name)
            if in_full or self._is_kept(column, cell, name)
        }
        details = list(kept.values())
        addresses = identifiers.ADDRESS.findall(name[: 10 * LONGEST_NAME])
        if len(addresses) > 1 or any("<" in cell and "@" in cell for cell in details):
            raise Refused(f"Line {row.line} holds several students. Put each on a line.")
        if addresses and (rest := name.replace(addresses[0], "").strip(" <>(),;-")):
            name, details = rest, addresses + details
        text = ", ".join(details)[:LONGEST_DETAILS]
        headed = identifiers.fields_by_heading((self.heading[n], cell) for n, cell in kept.items())
        student = Student(
            clean_name(name, f"The name on line {row.line}", LONGEST_NAME),
            text and clean_name(text, f"The rest of line {row.line}", LONGEST_DETAILS),
            **{field: value for field, value in headed.items() if value.isprintable()},
        )
        unheaded = [
            cell for n, cell in kept.items() if not self._is_known(n) and cell.isprintable()
        ]
        return identifiers.with_fields_by_shape(
            student, [*filter(str.isprintable, addresses), *unheaded]
        )

    def _joined(self, row: Row, cells: list[str], as_written: bool) -> str:
        if len(cells) == 1:
            return cells[0] if as_written else _given_name_first(cells[0])
        is_headed = len(self.heading.filled) > 1
        in_order = is_headed and self.columns == sorted(self.columns)
        if (
            self.is_chosen
            or in_order
            or not (as_written or (self.table.is_typed and not is_headed))
        ):
            return " ".join(cells)
        written = [row[column] for column in sorted(self.columns) if row[column] in cells]
        return (", " if self.table.separator == "," else " ").join(written)

    def _is_known(self, column: int) -> bool:
        heading = self.heading[column]
        return bool(heading) and (words.is_heading(heading) or heading in words.OF_SOMEONE_ELSE)

    def _is_kept(self, column: int, cell: str, name: str) -> bool:
        """Whether a cell of a wide export helps to tell students apart."""
        heading = self.heading[column]
        if not heading or "@" in cell or identifiers.field_of(heading):
            return True
        return not self._is_known(column) and bool(identifiers.field_by_shape(cell, name))

    def _changes_over_time(self, row: Row, column: int, name: str) -> bool:
        """Whether a cell is a mark or the time of the download, which the next export changes."""
        heading, cell = self.heading[column], row[column]
        field = identifiers.field_of(heading)
        if (field and field != "email") or heading in words.RUNNING_NUMBER:
            return False
        # With no heading, a whole number is the student's own unless an identifier comes before it.
        is_first = not any(identifiers.field_by_shape(c, name) for c in row.cells[:column])
        if not heading and cell.isdigit() and is_first:
            return False
        return identifiers.is_mark(cell) or identifiers.is_time(cell)

    def _identity(self, row: Row, student: Student) -> tuple[str, ...]:
        """Equal for two lines of one student, such as one for each of their groups."""
        others = [(n, cell) for n, cell in enumerate(row.cells) if cell and n not in self.columns]
        ids = [cell for n, cell in others if self.heading[n] in words.IDENTIFIER]
        cells = ids or [cell for _, cell in others] or [student.details]
        return tuple(map(name_key, [student.name, *cells]))


def _rejoined(row: Row, column: int, heading: Row) -> Row:
    """Put a typed "Okafor, Ada" back into one cell, if its comma has split it."""
    is_misplaced = heading[column + 1] in words.IDENTIFIER and row[column + 1].istitle()
    if not (is_word(row[column + 1]) and (row.width > heading.width or is_misplaced)):
        return row
    name = f"{row[column]}, {row[column + 1]}"
    return replace(row, cells=(*row.cells[:column], name, *row.cells[column + 2 :]))
