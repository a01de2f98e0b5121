"""Reads .xlsx, .xls and .ods, and writes into .xlsx, in a process of bounded size and time."""

import base64
import io
import json
import subprocess
import sys
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from raurau_platform.core.errors import Refused
from raurau_sandbox import MB, BundleError
from raurau_sandbox.uploads.zips import open_zip

# A sheet's cells as text, from its first row and column on.
Rows = list[list[str]]

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_PROGRAM = Path(__file__).with_name("workbook_process.py")
_MAX_UNPACKED = 50 * MB
_SECONDS = 30
_UNREADABLE = (
    "This file cannot be read as a workbook: it is damaged, has a password, or is too large. "
    "Save it as CSV UTF-8."
)


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLD_EXCEL))


def is_xlsx(data: bytes) -> bool:
    return data.startswith(_ZIP) and any(m.filename == "xl/workbook.xml" for m in _members(data))


def read_sheets(data: bytes) -> dict[str, Rows]:
    """The visible sheets that are not empty, by name."""
    if data.startswith(_ZIP) and sum(m.file_size for m in _members(data)) > _MAX_UNPACKED:
        raise Refused(_UNREADABLE)
    return dict(json.loads(_run(data)))


def with_numbers(data: bytes, sheet: str, column: int, numbers: Mapping[int, float]) -> bytes:
    """An .xlsx file with numbers in one column, by row. Both are counted from 0."""
    return _run(data, sheet=sheet, column=column, numbers=list(numbers.items()))


def _members(data: bytes) -> list[zipfile.ZipInfo]:
    with suppress(BundleError), open_zip(io.BytesIO(data)) as archive:
        return archive.infolist()
    raise Refused(_UNREADABLE)


def _run(data: bytes, **changes: Any) -> bytes:
    task = json.dumps({"file": base64.b64encode(data).decode(), **changes}).encode()
    try:
        command = [sys.executable, "-P", str(_PROGRAM)]
        done = subprocess.run(
            command, input=task, capture_output=True, timeout=_SECONDS, check=True
        )
    except subprocess.SubprocessError:
        raise Refused(_UNREADABLE) from None
    return done.stdout
