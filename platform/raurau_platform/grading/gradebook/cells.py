"""Cuts CSV into cells that know their place in the text, so that one can be changed alone.

The module `csv` gives no places, and would quote the other cells anew when it wrote them back.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from raurau_platform.core.errors import Refused


@dataclass(frozen=True)
class Record:
    line: int
    cells: list[str]
    spans: list[tuple[int, int]]

    def __getitem__(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


def records_of(text: str, separator: str) -> Iterator[Record]:
    quoted, bare = r' *+"((?:[^"]++|"")*+)" *+', rf'(?! *")[^{separator}\r\n]*+'
    pattern = re.compile(rf"({quoted}|{bare})({separator}|\r\n?|\n|\Z)")
    record, place = Record(1, [], []), 0
    while place < len(text) or record.cells:
        if not (match := pattern.match(text, place)):
            raise Refused(f"A quotation mark on line {record.line} is out of place.")
        value = match[1] if match[2] is None else match[2].replace('""', '"')
        record.cells.append(" ".join(value.split()))
        record.spans.append(match.span(1))
        place = match.end()
        if match[3] != separator:
            yield record
            record = Record(
                record.line + 1 + text.count("\n", record.spans[0][0], match.end(1)), [], []
            )


def with_cells(
    text: str, separator: str, records: list[Record], column: int, values: Mapping[int, str]
) -> str:
    """The text with these values in one column, by the index of their record."""
    pieces, done = [], 0
    for index, value in sorted(values.items()):
        spans = records[index].spans
        lacking = max(column + 1 - len(spans), 0)
        start, end = (spans[-1][1],) * 2 if lacking else spans[column]
        is_quoted = separator in value or text.startswith('"', start, end)
        pieces += [text[done:start], separator * lacking, f'"{value}"' if is_quoted else value]
        done = end
    return "".join([*pieces, text[done:]])
