"""From a file's bytes to its text or its cells. What has several readings is never guessed."""

import codecs
import csv
import io
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import webencodings

from raurau_platform.core.errors import Refused
from raurau_platform.core.names import shortened
from raurau_platform.grading.tables.workbooks import Rows, is_workbook, read_sheets
from raurau_sandbox import MB

MAX_BYTES = 4 * MB
CODE_PAGES = {
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "mac-roman": "Western European, from a Mac",
    "cp850": "Western European, from MS-DOS",
    "cp1254": "Turkish",
    "cp1253": "Greek",
    "cp1257": "Baltic",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1258": "Vietnamese",
    "cp874": "Thai",
    "cp932": "Japanese",
    "gbk": "Simplified Chinese",
    "cp950": "Traditional Chinese",
    "cp949": "Korean",
}
# Python also has codecs that are no code pages, and some of those are slow on hostile input.
_CODE_PAGE = re.compile(r"cp\d+|iso8859-\d+|mac-\w+|koi8-\w|gb\w+|big5|shift_jis|euc_\w+")
# On the first line, or at the start of any. Further along, a student's answer may hold such tags.
_MARKUP = re.compile(r"(?im)(\A.*|^[ \t]*)<(table|html|tr|\?xml)[\s>]")
_SAMPLES = 4


class Option(NamedTuple):
    value: str
    label: str
    sample: str


class NeedsChoice(Refused):
    """The file can be read in several ways. `field` is "encoding" or "sheet"."""

    def __init__(self, cause: str, field: str, options: list[Option]) -> None:
        listed = "; ".join(f"{option.value} gives “{option.sample}”" for option in options)
        super().__init__(f"{cause} Choose its `{field}`: {listed}.")
        self.cause, self.field, self.options = cause, field, options


@dataclass(frozen=True)
class TextFile:
    text: str
    codec: str = "utf-8"
    byte_order_mark: bytes = b""

    def saved(self, text: str) -> bytes:
        """Another text, in the same encoding."""
        return self.byte_order_mark + text.encode(self.codec)


@dataclass(frozen=True)
class Sheet:
    name: str
    rows: Rows

    def joined(self, separator: str) -> str:
        csv.writer(text := io.StringIO(), delimiter=separator).writerows(self.rows)
        return text.getvalue()


def open_table(data: bytes, encoding: str = "", sheet: str = "") -> TextFile | Sheet:
    """Open a file by its contents, whatever it is called. May raise `NeedsChoice`."""
    if len(data) > MAX_BYTES:
        raise Refused(f"This file is larger than {MAX_BYTES // MB} MB. Keep only what is needed.")
    if is_workbook(data):
        return _chosen_sheet(read_sheets(data), sheet)
    require_no_markup(data[:10_000].replace(b"\0", b"").decode("latin-1"))
    file = None if data.startswith(b"%PDF") else _decoded(data, encoding)
    if file is None or "\0" in file.text:
        raise Refused("This file cannot be read. Save it as CSV UTF-8, or as a workbook.")
    return file


def require_no_markup(text: str) -> None:
    if _MARKUP.search(text):
        raise Refused(
            "This is a web page or XML, whatever its name. Open it in a spreadsheet program, "
            "and save it as .xlsx or as CSV UTF-8."
        )


def _decoded(data: bytes, encoding: str) -> TextFile | None:
    with suppress(UnicodeError):
        text, found = webencodings.decode(data, "utf-8", errors="strict")
        codec = found.codec_info.name
        return TextFile(text, codec, data[: len(data) - len(text.encode(codec))])
    if b"\0" in data:
        return None
    if not encoding:
        cause = "This file is not UTF-8, and does not say which letters its bytes stand for."
        raise NeedsChoice(cause, "encoding", _readings(data))
    with suppress(LookupError, ValueError):
        if _CODE_PAGE.fullmatch(codec := codecs.lookup(encoding).name):
            return TextFile(data.decode(codec), codec)
    raise NeedsChoice(
        f"This file is not in {shortened(encoding, 30)}.", "encoding", _readings(data)
    )


def _readings(data: bytes) -> list[Option]:
    """How the cells that are not plain ASCII read in each code page that gives another text."""
    options: dict[str, Option] = {}
    for codec, label in CODE_PAGES.items():
        with suppress(UnicodeError):
            heading, _, body = (text := data.decode(codec)).partition("\n")
            cells = re.split(r'[\t\r\n;"]|,(?! )', heading if body.isascii() else body)
            odd = list(dict.fromkeys(cell for cell in cells if not cell.isascii()))
            sample = " · ".join(shortened(cell.strip(), 40) for cell in odd[:_SAMPLES])
            options.setdefault(text, Option(codec, label, sample))
    return list(options.values())


def _chosen_sheet(sheets: dict[str, Rows], name: str) -> Sheet:
    if not sheets:
        raise Refused("This workbook is empty.")
    if len(sheets) == 1:
        (name,) = sheets
    if name in sheets:
        return Sheet(name, sheets[name])
    options = [
        Option(title, shortened(title, 40), shortened(_first_cells(rows), 80))
        for title, rows in sheets.items()
    ]
    raise NeedsChoice("This workbook has several sheets.", "sheet", options)


def _first_cells(rows: Rows) -> str:
    return " · ".join([", ".join(filter(None, row[:4])) for row in rows if any(row)][:3])
