"""Reads bots for the similarity report, and notes whatever it has to leave out.

Code is cut into tokens by Pygments, and every run of `RUN` tokens is a fingerprint. All of them
are kept, and none is winnowed away. No code is run or parsed.
"""

import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from hashlib import sha256
from keyword import iskeyword
from pathlib import PurePosixPath

import numpy as np
from numpy.typing import NDArray
from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_for_filename
from pygments.token import Comment, Name, Number, String

import raurau
from raurau_sandbox import MB, Bundle
from raurau_sandbox.uploads.languages import HEADER_SUFFIXES, sources_among

RUN = 16
# Limits on the source that is read, since the lexers take seconds for each MB. A file that several
# bots hold counts once. Each bot gets its first bytes, however much the others have taken.
BYTES_PER_BOT, BYTES_PER_CLASS, _BYTES_FOR_CERTAIN = 10 * MB, 50 * MB, 200_000
# The lexers can take quadratic time on a long line, so it is given to them in pieces.
_PIECE = re.compile(r".{1,400}")
_ENCODED_DATA = re.compile(r"[\w+/=\\]{200,}")
_MIN_DATA_BYTES = 200
# A formatter adds and removes these.
_LAYOUT = set("(),;\\")

Hashes = NDArray[np.int64]
Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Source:
    """One file of code. Each array has an element for each token."""

    tokens: Hashes
    lines: NDArray[np.int32]
    runs: Hashes
    """The hash of the run that starts here, or 0 if none does."""
    compressed_text: bytes

    def text_lines(self) -> list[str]:
        return zlib.decompress(self.compressed_text).decode().split("\n")


@dataclass(frozen=True)
class Code:
    """Several files, as one row of tokens. A repeated run counts once."""

    files: Sequence[tuple[str, Source]]

    @cached_property
    def _runs_and_starts(self) -> tuple[Hashes, NDArray[np.intp]]:
        every = np.concatenate([np.zeros(0, np.int64), *(source.runs for _, source in self.files)])
        runs, starts = np.unique(every, return_index=True)
        return runs[runs != 0], starts[runs != 0]

    @property
    def runs(self) -> Hashes:
        return self._runs_and_starts[0]

    def starts_of(self, runs: Hashes) -> NDArray[np.intp]:
        """Where these runs start. The code must have each of them."""
        return self._runs_and_starts[1][np.searchsorted(self.runs, runs)]

    def covered_by(self, runs: Hashes) -> Mask:
        """Which tokens lie in one of these runs, which must be distinct."""
        covered = np.zeros(sum(len(source.tokens) for _, source in self.files), np.bool_)
        starts = self.starts_of(np.intersect1d(self.runs, runs, assume_unique=True))
        for step in range(RUN):
            covered[starts + step] = True
        return covered

    def locate(self, token: int) -> tuple[str, Source, int]:
        """The file that holds a token, and the token's place in it."""
        for name, source in self.files:
            if token < len(source.tokens):
                return name, source, token
            token -= len(source.tokens)
        raise IndexError(token)


@dataclass
class BotFiles:
    """What was read of one bot."""

    main: str = ""
    """The file with its class or, for a module, its topmost source. Empty if it has none."""
    sources: dict[str, Source] = field(default_factory=dict)
    data: dict[str, str] = field(default_factory=dict)
    """The other files, by their hash."""
    unread: list[str] = field(default_factory=list)
    """Source files past the limits."""


class BotReader:
    """Reads a class's bots, one at a time. Files with the same text get the same `Source`."""

    def __init__(self, on_file: Callable[[], object] = lambda: None) -> None:
        self._known: dict[bytes, Source] = {}
        self._room, self._on_file = BYTES_PER_CLASS, on_file

    def read(self, bundle: Bundle) -> BotFiles:
        files, room = dict(bundle.files), max(min(BYTES_PER_BOT, self._room), _BYTES_FOR_CERTAIN)
        mains = sources_among(files) if bundle.is_module else [bundle.entry.file]
        found = BotFiles(next(iter(mains), ""))
        for name in sorted(files, key=lambda name: (name != found.main, len(files[name]), name)):
            data, lexer = files[name], _lexer_of(name)
            key = sha256(data.replace(b"\r", b"").strip() if lexer else data).digest()
            if lexer and key not in self._known and len(data) <= room:
                self._known[key] = _source(lexer, data.decode("utf-8-sig", errors="replace"))
                room, self._room = room - len(data), self._room - len(data)
                self._on_file()
            if lexer and key in self._known:
                found.sources[name] = self._known[key]
                continue
            found.unread += [name] * bool(lexer)
            if len(data) >= _MIN_DATA_BYTES:
                found.data[key.hex()] = name
        return found


def code_of(texts: Sequence[tuple[str, str]]) -> Code:
    """The code in these files, each given by its name and its text."""
    return Code([(n, _source(lexer, text)) for n, text in texts if (lexer := _lexer_of(n))])


def _lexer_of(name: str) -> Lexer | None:
    suffix = PurePosixPath(name).suffix.lower()
    is_source = suffix in (".py", *HEADER_SUFFIXES) or sources_among([name])
    return _lexer(suffix) if is_source else None


@cache
def _lexer(suffix: str) -> Lexer | None:
    # C is read as C++, so that it matches under either ending.
    found = find_lexer_class_for_filename("a.cpp" if suffix in (".c", ".h") else f"a{suffix}")
    return found() if found else None


def _source(lexer: Lexer, text: str) -> Source:
    lines = [line.rstrip() for line in text.splitlines()]
    found = list(_tokens(lexer, lines))
    words = [hash(word) for word, _ in found]
    runs = np.zeros(len(words), np.int64)
    for start in range(len(words) - RUN + 1):
        run = tuple(words[start : start + RUN])
        if len(set(run)) > 3:  # all tables of numbers look the same
            runs[start] = hash(run)
    numbers = np.array([line for _, line in found], np.int32)
    shown = "\n".join(line[:400] for line in lines).encode()
    return Source(np.array(words, np.int64), numbers, runs, zlib.compress(shown, level=1))


def _tokens(lexer: Lexer, lines: list[str]) -> Iterator[tuple[str, int]]:
    """Each token with its line, in a form that renaming does not change.

    Names, numbers and strings become placeholders. The SDK's attributes keep their spelling.
    """
    pieces = [
        (piece, number)
        for number, line in enumerate(lines, start=1)
        for piece in _PIECE.findall(_ENCODED_DATA.sub("x", line))
    ]
    row, last = 0, ""
    for _, kind, text in lexer.get_tokens_unprocessed("".join(f"{p}\n" for p, _ in pieces)):
        word, family = text.strip(), kind.split()
        if Comment in family or String.Doc in family or word in _LAYOUT:
            word = ""
        elif String in family:
            word = "" if last == '"' else '"'
        elif Number in family:
            word = "0"
        elif Name in family and not iskeyword(word) and not (last == "." and word in _attributes()):
            word = "name"
        if word:
            yield word, pieces[min(row, len(pieces) - 1)][1]
            last = word
        row += text.count("\n")


@cache
def _attributes() -> set[str]:
    classes = [getattr(raurau, name) for name in raurau.__all__] + [list, dict, set]
    return {
        name for each in classes for name in (*dir(each), *getattr(each, "__annotations__", ()))
    }
