"""A bot's files as the editor sees them: texts that can be edited, and data that comes along."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from raurau.validation import replace_surrogates
from raurau_platform.core.errors import Refused
from raurau_sandbox import BundleError
from raurau_sandbox.uploads.errors import show
from raurau_sandbox.uploads.source import decode, read_outlines

MAX_TEXT_BYTES = 400_000
MAX_TEXT_FILES = 50

# Folders and a name, none of them hidden, with no character that Windows or a zip would refuse.
_NAME_PART = r'[^./\\:*?"<>|\x00-\x1f\ud800-\udfff][^/\\:*?"<>|\x00-\x1f\ud800-\udfff]*'
_FILE_NAME = re.compile(rf"{_NAME_PART}(/{_NAME_PART})*")
_LONGEST_NAME = 240
_CODING_LINE = re.compile(r"\A((?:.*\n)??[ \t]*#.*?coding[:=][ \t]*)[-\w.]+")


@dataclass(frozen=True)
class BotFiles:
    texts: Mapping[str, str]
    data: Mapping[str, bytes] = field(default_factory=dict)

    @staticmethod
    def split(files: Mapping[str, bytes]) -> "BotFiles":
        """Make the Python files editable, smallest first, as far as the limits go."""
        texts: dict[str, str] = {}
        room = MAX_TEXT_BYTES // 2  # the other half is for the author to fill
        for name in sorted(files, key=lambda name: len(files[name])):
            fits = len(files[name]) <= room and len(texts) < MAX_TEXT_FILES
            if fits and name.endswith(".py") and _FILE_NAME.fullmatch(name):
                with suppress(BundleError):
                    # It is stored as UTF-8 from here on, whatever it was.
                    texts[name] = _CODING_LINE.sub(r"\1utf-8", decode(name, files[name]))
                    room -= len(files[name])
        data = {name: content for name, content in files.items() if name not in texts}
        return BotFiles(dict(sorted(texts.items())), data)

    def zip(self, folder: str = "") -> bytes:
        """An ordinary zip, as an upload would be. A text replaces data of the same name."""
        encoded = {name: replace_surrogates(text).encode() for name, text in self.texts.items()}
        return zip_of({folder + name: data for name, data in {**self.data, **encoded}.items()})


def zip_of(files: Mapping[str, bytes]) -> bytes:
    """The same files always give the same bytes, so a receipt's hash can be checked."""
    packed = BytesIO()
    with ZipFile(packed, "w") as archive:
        for name in sorted(files):
            member = ZipInfo(name)
            member.external_attr = 0o100644 << 16
            archive.writestr(member, files[name], ZIP_DEFLATED)
    return packed.getvalue()


def unzip(packed: bytes) -> dict[str, bytes]:
    """Read what `zip_of` wrote."""
    with ZipFile(BytesIO(packed)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def text_bytes(texts: Mapping[str, str]) -> int:
    return sum(len(text.encode(errors="replace")) for text in texts.values())


def check_file_name(name: str) -> None:
    if len(name) > _LONGEST_NAME or not _FILE_NAME.fullmatch(name):
        raise Refused(f"{show(name)} cannot be a file's name. Write one such as helpers.py.")


def check_texts(texts: Mapping[str, str]) -> None:
    if not 1 <= len(texts) <= MAX_TEXT_FILES:
        raise Refused(f"A draft has 1 to {MAX_TEXT_FILES} files, not {len(texts)}.")
    for name in texts:
        check_file_name(name)
    if text_bytes(texts) > MAX_TEXT_BYTES:
        raise Refused(
            f"A draft can hold {MAX_TEXT_BYTES // 1000} kB of text. "
            "Download a larger bot, and go on with the command line."
        )


@dataclass(frozen=True)
class SyntaxProblem:
    file: str
    line: int
    column: int
    message: str


def syntax_problems(texts: Mapping[str, str]) -> list[SyntaxProblem]:
    """The first syntax error of each Python file. They are parsed in another process."""
    sources = {
        name: text.removeprefix("\ufeff") for name, text in texts.items() if name.endswith(".py")
    }
    try:
        outlines = read_outlines(sources)
    except BundleError as error:
        raise Refused(str(error)) from None
    return [
        SyntaxProblem(name, *outline.syntax_error)
        for name, outline in outlines.items()
        if outline.syntax_error
    ]
