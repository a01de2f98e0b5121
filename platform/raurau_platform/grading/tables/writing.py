"""Writes CSV that a spreadsheet opens safely."""

import csv
import io
from collections.abc import Iterator, Sequence
from typing import Any

_FORMULA_STARTS = tuple("=+-@＝＋－＠")  # noqa: RUF001


def to_csv(records: Sequence[dict[str, Any]]) -> bytes:
    """The records as CSV in UTF-8. Without the byte order mark, Excel would garble accents."""
    text = io.StringIO()
    columns = list(dict.fromkeys(key for record in records for key in record))
    writer = csv.writer(text)
    writer.writerow(columns)
    writer.writerows(_cells(record, columns) for record in records)
    return text.getvalue().encode("utf-8-sig", errors="replace")


def _cells(record: dict[str, Any], columns: list[str]) -> Iterator[object]:
    for value in map(record.get, columns):
        if isinstance(value, str):
            # Where the list separator is a semicolon, a spreadsheet starts a new cell after one.
            yield ";".join(map(_as_text, value.split(";")))
        else:
            yield int(value) if isinstance(value, float) and value.is_integer() else value


def _as_text(cell: str) -> str:
    """Keep a spreadsheet from taking the cell for a formula."""
    return f"'{cell}" if cell.lstrip(' \t\r\n"').startswith(_FORMULA_STARTS) else cell
