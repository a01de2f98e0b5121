"""From a class list's text to its rows and cells."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass

from raurau_platform.core.errors import Refused
from raurau_platform.core.names import shortened
from raurau_platform.grading.tables.opening import Sheet, open_table, require_no_markup
from raurau_platform.grading.vocabulary import is_heading

MAX_STUDENTS = 500
MAX_CHARACTERS = 400_000
_MOST_ROWS = MAX_STUDENTS + 50
_MOST_CELLS = 1000
_COLUMNS_OFFERED = 40
_LONGEST_LINE = 20_000
_SEPARATORS = {"\t": r"\t", ";": ";", "|": r"\|", ",": r",(?! )"}
_BARE_COMMA = re.compile(r"\D,(?! )|,[^\d ]")  # other than a decimal comma
_QUOTED = re.compile(r'"[^"]*"')
# A list's bullet or number, and the fence round what was copied from a chat.
_LIST_MARK = re.compile(r"^ *(\d+[.)]|[-*•])[ \xa0]+|^```\w*$")
_FILLER = re.compile(r"[-–—*•.:?#]+")


@dataclass(frozen=True)
class Row:
    line: int
    cells: tuple[str, ...]
    width: int = 0
    """The number of cells, including the empty ones at its end."""

    def __getitem__(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @property
    def text(self) -> str:
        return shortened(", ".join(self.filled), 80)


@dataclass(frozen=True)
class Table:
    rows: list[Row]
    separator: str
    is_typed: bool
    """Its commas have a space after them, as in "Okafor, Ada"."""


def text_of_file(data: bytes, encoding: str = "", sheet: str = "") -> str:
    """A file's text, or a workbook's cells as if they were pasted. May raise `NeedsChoice`."""
    table = open_table(data, encoding, sheet)
    text = _as_pasted(table) if isinstance(table, Sheet) else table.text
    if len(text) > MAX_CHARACTERS:
        raise _too_large()
    return text


def _as_pasted(sheet: Sheet) -> str:
    """One line for each row, even if a cell has line breaks."""
    rows = [[" ".join(cell.split()) for cell in row] for row in sheet.rows]
    return Sheet(sheet.name, rows).joined("\t")


def read_table(text: str) -> Table:
    if len(text) > MAX_CHARACTERS:
        raise _too_large()
    require_no_markup(text)
    lines = text.removeprefix("\ufeff").splitlines()
    for number, line in enumerate(lines, start=1):
        _check_line(number, line)
    # Excel's way of naming the separator.
    stated = re.fullmatch(r'"?sep=([\t;,|])"?[\t;,]*', lines[0]) if lines else None
    lines = [_LIST_MARK.sub("", line) for line in (["", *lines[1:]] if stated else lines)]
    bare = _QUOTED.sub("x", "\n".join(lines))
    separator = stated[1] if stated else _separator(bare.split("\n"))
    rows = []
    for row in _rows(lines, separator):
        rows.append(row)
        if len(rows) > _MOST_ROWS:
            raise too_many_students()
    return Table(rows, separator, separator == "," and ", " in bare)


def column_samples(text: str) -> dict[int, str]:
    """The first cells of each column, by its number from 1, to choose the name's columns by."""
    rows = read_table(text).rows
    width = min(max((len(row.cells) for row in rows), default=0), _COLUMNS_OFFERED)
    cells = {n + 1: [row[n] for row in rows if row[n]][:3] for n in range(width)}
    return {n: shortened(" · ".join(found), 50) for n, found in cells.items() if found}


def too_many_students() -> Refused:
    return Refused(f"A class list has at most {MAX_STUDENTS} students.")


def _too_large() -> Refused:
    return Refused("This list is too large. Keep only the columns with names and addresses.")


def _check_line(number: int, line: str) -> None:
    if len(line) > _LONGEST_LINE:
        raise Refused(f"Line {number} is too long. Keep only the columns with names and addresses.")
    if "\ufffd" in line or "\0" in line:
        raise Refused(
            f"There are garbled letters on line {number}: the list was opened in the wrong "
            "encoding. Choose the file itself, or save it as CSV UTF-8."
        )


def _separator(lines: list[str]) -> str:
    """The separator that splits the most lines. A comma and a space may be part of a name."""
    lines = [line for line in lines if line.strip()][:_MOST_ROWS]
    first = lines[0] if lines else ""
    if "," in first and not re.search(r"[\t;|]", first) and all(map(is_heading, first.split(","))):
        return ","
    splits = {
        mark: sum(bool(re.search(pattern, line.strip(" "))) for line in lines)
        for mark, pattern in _SEPARATORS.items()
    }
    # No program writes a space after its separator, so "Ada,Lab 1; Lab 2" is two cells.
    has_only_spaced_semicolons = not any(re.search(r";(?! )", line) for line in lines)
    if has_only_spaced_semicolons and all(_BARE_COMMA.search(s) for s in lines if ";" in s):
        splits[";"] = 0
    best = max(splits, key=splits.__getitem__)
    return best if splits[best] else ","


def _rows(lines: list[str], separator: str) -> Iterator[Row]:
    lines = [f"{line}\n" for line in lines]
    reader, done = csv.reader(lines, delimiter=separator, skipinitialspace=True), 0
    try:
        for record in reader:
            if any("\n" in cell for cell in record):
                # An open quotation mark would swallow the students below it.
                own = lines[done : reader.line_num]
                list(csv.reader(own, delimiter=separator, skipinitialspace=True, strict=True))
            cells = [" ".join(cell.split()) for cell in record[:_MOST_CELLS]]
            cells = ["" if _FILLER.fullmatch(cell) else cell for cell in cells]
            if cells and re.fullmatch(r"\d+[.)]", cells[0]):
                cells[0] = ""
            while cells and not cells[-1].strip(';,"'):
                cells.pop()
            if cells:
                yield Row(done + 1, tuple(cells), len(record))
            done = reader.line_num
    except csv.Error:
        raise Refused(f"A quotation mark on line {done + 1} is never closed.") from None
