"""Reads what an upload's Python files define, without running them."""

import io
import json
import re
import tokenize
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from raurau_sandbox.uploads.errors import BundleError, show
from raurau_sandbox.uploads.parser_pool import parsing

# CPU time, so that a busy host gives the same verdict as an idle one.
_PARSER_CPU_SECONDS = 5.0
_MOST_STATEMENTS = 20_000


@dataclass(frozen=True)
class Outline:
    """The parts of one file that tell which class is the bot."""

    classes: dict[str, list[str]] = field(default_factory=dict)
    """Each top-level class, with the names of its bases."""
    with_choose: list[str] = field(default_factory=list)
    """The classes that define a method `choose` themselves."""
    chosen: str | None = None
    """The name in a line `BOT = Name` or `BOT = Name(...)`. Empty for any other expression."""
    arguments: int | None = None
    """How many arguments that line passes, if it is a call."""
    imports: list[str] = field(default_factory=list)
    """The top-level package of each import."""
    error: str = ""
    """Why the file cannot be parsed, worded to follow its name. The rest is then empty."""
    syntax_error: list[Any] | None = None
    """If that is a syntax error: its line, column and message."""


def decode(name: str, data: bytes) -> str:
    """Decode a source file as Python would, by its BOM or its coding line."""
    try:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(data).readline)
        # No editor writes these two encodings, and decoding them takes quadratic time.
        if b"\0" not in data and not re.search("(?i)punycode|idna", encoding):
            return io.TextIOWrapper(io.BytesIO(data), encoding).read()
    except (SyntaxError, ValueError, LookupError):
        pass
    raise BundleError(
        f"{show(name)} is not text that Python can read: it may be UTF-16, an old Windows "
        "encoding or no text at all. Save it as UTF-8."
    )


def read_outlines(texts: Mapping[str, str]) -> dict[str, Outline]:
    """Parse the files in a separate process, whose CPU time and memory are limited."""
    outlines, statements = {}, 0
    with parsing(list(texts.values()), _PARSER_CPU_SECONDS) as answers:
        for name in texts:
            if not (line := answers.readline()).endswith(b"\n"):
                raise BundleError(
                    f"The code is too large or too complex: parsing stopped at {show(name)}. Move "
                    "large tables into data files, and leave out what the bot does not need."
                )
            found = outlines[name] = Outline(**json.loads(line))
            statements += len(found.classes) + len(found.imports)
            if statements > _MOST_STATEMENTS:
                raise BundleError(
                    f"There are over {_MOST_STATEMENTS:,} classes and imports. "
                    "Leave out the libraries that the bot does not need."
                )
    return outlines
