"""Reading a version's code for its page. A huge file costs no more than a small one."""

import json
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO
from zipfile import ZipFile

from raurau_platform.core.errors import NotFound
from raurau_sandbox import BundleError
from raurau_sandbox.uploads.languages import language_of, sources_among
from raurau_sandbox.uploads.source import decode

MOST_BYTES = 100_000
MOST_LINES = 2_000


@dataclass(frozen=True)
class SourceFile:
    """The start of one file. `text` is None if it is binary. `sizes` lists all the bot's files."""

    name: str
    text: str | None
    cut: bool
    sizes: dict[str, int]


def read_source(packed: bytes, name: str | None) -> SourceFile:
    """Read the start of one file of a packed bundle. The default is the bot's main source file."""
    with ZipFile(BytesIO(packed)) as archive:
        entry, sizes = _contents(archive)
        sources = [] if entry.endswith(".py") else sources_among(sizes)
        name = name or (*sources, entry)[0]
        if name not in sizes:
            raise NotFound("This version has no such file.")
        with archive.open(name) as file:
            start = file.read(MOST_BYTES)
    kept = b"".join(start.splitlines(keepends=True)[:MOST_LINES])
    text = None if b"\0" in kept else _text(name, kept)
    return SourceFile(name, text, len(kept) < sizes[name], sizes)


def language_of_packed(packed: bytes) -> str:
    with ZipFile(BytesIO(packed)) as archive:
        return language_of(*_contents(archive))


def _contents(archive: ZipFile) -> tuple[str, dict[str, int]]:
    """The file that plays, and the sizes of all."""
    sizes = {member.filename: member.file_size for member in archive.infolist()}
    return json.loads(archive.comment)["file"], sizes


def _text(name: str, data: bytes) -> str:
    """Decode a file. Python source is read as Python reads it, by its coding line."""
    if name.endswith(".py"):
        with suppress(BundleError):
            return decode(name, data)
    return data.decode("utf-8-sig", errors="replace")
