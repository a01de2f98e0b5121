"""A gradebook as a learning platform exports it: its students, its columns, and a filled copy."""

import codecs
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import PureWindowsPath
from typing import NamedTuple

from raurau_platform.core.errors import Refused
from raurau_platform.core.names import name_key, shortened
from raurau_platform.grading import vocabulary as words
from raurau_platform.grading.gradebook.cells import Record, records_of, with_cells
from raurau_platform.grading.identifiers import IDENTIFIERS, field_of, fields_by_heading
from raurau_platform.grading.student import Student
from raurau_platform.grading.tables.opening import Sheet, TextFile, open_table
from raurau_platform.grading.tables.workbooks import is_xlsx, with_numbers

MAX_ROWS, MAX_COLUMNS, MAX_CELLS = 5000, 2000, 1_000_000
_HEADING_WITHIN = 20
_COLUMNS_NAMED = 12
_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
# What Canvas and Moodle, Blackboard and Brightspace put after a column's own title.
_AFTER_A_TITLE = re.compile(r" (\(\w+\)|(\[[^\[]*\] ?)?\|\d+|points grade( <.*>)?)$")
_MAXIMUM = re.compile(r"(?:Total Pts: (?:up to )?|MaxPoints:)([\d.,]+)")
# A mark with three digits after it, as in 1,000, may separate thousands. So that is no match.
_NUMBER = re.compile(r"\d{1,9}(?:([.,])(?:\d{1,2}|\d{4,9}))?")


class FilledFile(NamedTuple):
    data: bytes
    name: str
    media_type: str


class Gradebook:
    """An export. Opening one may raise `NeedsChoice`. Rows and columns count from 0."""

    def __init__(self, data: bytes, encoding: str = "", sheet: str = "") -> None:
        self._data, table = data, open_table(data, encoding, sheet)
        self._sheet = table if isinstance(table, Sheet) else None
        self._file = table if isinstance(table, TextFile) else _as_csv(table)
        separators = "," if self._sheet else ",;\t"
        if max(map(self._file.text.count, separators)) > MAX_CELLS:
            raise _too_large()
        self._separator, self._heading_row = _layout(self._file.text, separators)
        self._records = list(islice(records_of(self._file.text, self._separator), MAX_ROWS + 1))
        self.headings = self._records[self._heading_row].cells
        if len(self._records) > MAX_ROWS or len(self.headings) > MAX_COLUMNS:
            raise _too_large()
        for record in self._body.values():
            if any(record.cells[len(self.headings) :]):
                raise Refused(f"Line {record.line} has more cells than there are headings.")

    @cached_property
    def _body(self) -> dict[int, Record]:
        rows = enumerate(self._records)
        return {row: each for row, each in rows if row > self._heading_row and any(each.cells)}

    @cached_property
    def _name_columns(self) -> list[int]:
        given, family, name, full = (
            [column for column, heading in enumerate(self.headings) if heading in kind][:1]
            for kind in (words.GIVEN, words.FAMILY, words.NAME, words.FULL)
        )
        if given or family:
            parts = (given or name) + (family or name)
            return parts if len(parts) == 2 else full or parts
        # Canvas has the name first, in any language.
        return name or full or ([0] if self._is_canvas else [])

    @cached_property
    def _identifier_columns(self) -> list[int]:
        """The columns of IDs. One of addresses must hold some, unlike "Email etiquette"."""
        fields = {column: field_of(heading) for column, heading in enumerate(self.headings)}
        return [
            column
            for column, field in fields.items()
            if field and (field != "email" or any("@" in r[column] for r in self._body.values()))
        ]

    @cached_property
    def students(self) -> dict[int, Student]:
        """By row. Some may be the platform's own lines, such as Canvas' test student."""
        found = {}
        for row, record in self._body.items():
            cells = ((self.headings[n], record[n]) for n in self._identifier_columns)
            fields = fields_by_heading(cells)
            name = shortened(" ".join(record[n] for n in self._name_columns).strip(), 120)
            details = ", ".join(fields[field] for field in IDENTIFIERS if field in fields)
            if name or details:
                found[row] = Student(name, shortened(details, 240), **fields)
        return found

    def is_a_student(self, row: int) -> bool:
        """False for a platform's own line. In Canvas, those are the lines without an ID."""
        student = self.students[row]
        is_canvas_line = self._is_canvas and not student.details
        return student.name not in words.NOT_A_STUDENT and not is_canvas_line

    @property
    def _is_canvas(self) -> bool:
        return any(heading.startswith("SIS ") for heading in self.headings[2:5])

    def line_of(self, row: int) -> int:
        return row + 1 if self._sheet else self._records[row].line

    def cell(self, row: int, column: int) -> str:
        return self._records[row][column]

    @cached_property
    def grade_columns(self) -> dict[int, str]:
        """The headings of the columns that could take points."""
        own = {*self._name_columns, *self._identifier_columns}
        return {
            column: heading
            for column, heading in enumerate(self.headings)
            if heading and column not in own and not words.is_name_heading(heading)
            if heading not in words.NO_GRADE and self._points_possible(column) != "(read only)"
        }

    def find_column(self, title: str) -> int:
        """The column with this heading, or else with this title inside its platform's heading."""
        columns, wanted = self.grade_columns, name_key(title)
        found = [n for n, heading in columns.items() if name_key(heading) == wanted]
        found = found or [n for n, heading in columns.items() if wanted in _titles_in(heading)]
        if len(found) == 1:
            return found[0]
        named = [f"“{shortened(columns[n], 80)}”" for n in found or columns]
        listed = ", ".join(named[:_COLUMNS_NAMED]) + " and more" * (len(named) > _COLUMNS_NAMED)
        if found:
            raise Refused(f"Several columns are called that: {listed}. Give one's whole heading.")
        cure = f"There are {listed}." if named else "Create it on your platform, and export again."
        raise Refused(
            f"The gradebook has no column for points called “{shortened(title, 80)}”. {cure}"
        )

    def maximum_of(self, column: int) -> float | None:
        """The points that the platform says a column is out of."""
        stated = _MAXIMUM.search(self.headings[column])
        beside = [n for n, heading in enumerate(self.headings) if heading in words.MAXIMUM]
        beside = [n for n in beside if n not in self.grade_columns]
        text = stated[1] if stated else self._points_possible(column)
        if beside and not text:  # as in Moodle's grading worksheet
            text = next((record[beside[0]] for record in self._body.values()), "")
        return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None

    def _points_possible(self, column: int) -> str:
        first = islice(self._body.values(), 3)
        return next((record[column] for record in first if record[0] in words.MAXIMUM), "")

    def written(self, points: float) -> str:
        """Points as they are written in this file."""
        return f"{points:.2f}".rstrip("0").rstrip(".").replace(".", self._decimal_mark)

    @cached_property
    def _decimal_mark(self) -> str:
        """The point or comma that the file's grades use. With none, semicolons suggest a comma."""
        cells = (record[n] for record in self._body.values() for n in self.grade_columns)
        numbers = (_NUMBER.fullmatch(cell.rstrip(" %")) for cell in cells)
        marks = [number[1] for number in numbers if number and number[1]]
        return max(".,", key=marks.count) if marks else "," if self._separator == ";" else "."

    @cached_property
    def is_xlsx(self) -> bool:
        return bool(self._sheet) and is_xlsx(self._data)

    @property
    def keeps_its_format(self) -> bool:
        return self.is_xlsx or not self._sheet

    def filled(
        self, name: str, column: int, points: Mapping[int, float], as_csv: bool = False
    ) -> FilledFile:
        """A copy with these points, by row. An .xls or .ods workbook becomes CSV.

        `name` is that of the file as it came.
        """
        path = PureWindowsPath(name or "gradebook.csv")
        if self._sheet and self.is_xlsx and not as_csv:
            data = self._filled_workbook(self._sheet.name, column, points)
            return FilledFile(data, f"{path.stem}-filled.xlsx", _XLSX)
        values = {row: self.written(each) for row, each in points.items()}
        text = with_cells(self._file.text, self._separator, self._records, column, values)
        suffix = ".csv" if self._sheet else path.suffix
        return FilledFile(self._file.saved(text), f"{path.stem}-filled{suffix}", "text/csv")

    def _filled_workbook(self, sheet: str, column: int, points: Mapping[int, float]) -> bytes:
        """Write the copy, and read it back: writing drops the stored results of formulas."""
        with suppress(Refused):
            data = with_numbers(self._data, sheet, column, points)
            copy = Gradebook(data, sheet=sheet)
            if (copy.headings, copy.students) == (self.headings, self.students):
                return data
        raise Refused(
            "This workbook cannot be filled as .xlsx. It may have merged cells, or formulas for "
            "names or IDs. Choose “As CSV” on the site, or give the command --csv."
        )


def _too_large() -> Refused:
    limits = f"{MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells"
    return Refused(f"A gradebook has at most {limits}. Export only this assignment.")


def _as_csv(sheet: Sheet) -> TextFile:
    return TextFile(sheet.joined(","), "utf-8", codecs.BOM_UTF8)


def _layout(text: str, separators: str) -> tuple[str, int]:
    """The separator and the row that give the most headings of names and identifiers."""
    counts = {}
    for separator in separators:
        with suppress(Refused):
            for row, record in enumerate(islice(records_of(text, separator), _HEADING_WITHIN)):
                cells = [cell for cell in record.cells[:MAX_COLUMNS] if "@" not in cell]
                known = sum(words.is_name_heading(c) or c in words.IDENTIFIER for c in cells)
                counts[separator, row] = known if len(record.cells) > 1 else 0
    if not any(counts.values()):
        raise Refused(
            "This does not look like a gradebook. It needs a heading such as ID, Username or "
            "Email address, and a column for the points."
        )
    return max(counts, key=lambda each: (counts[each], -each[1]))  # in a tie, the earliest row


def _titles_in(heading: str) -> set[str]:
    """A heading without what its platform puts after the title, and without Moodle's "Quiz: "."""
    title = _AFTER_A_TITLE.sub("", name_key(heading[:300]), count=1)
    return {title, title.partition(": ")[2] or title}
