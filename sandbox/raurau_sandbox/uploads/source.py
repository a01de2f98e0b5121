"""Reads what a Python file defines, without running it.

A syntax tree takes hundreds of bytes for each byte of source, which a web request cannot give
to strangers. So regular expressions pick out the few statements that matter.
"""

import io
import json
import re
import subprocess
import sys
import tokenize
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import accumulate, islice

from raurau.cures import IF_NEWER, PYTHON
from raurau_sandbox.uploads.archive import show
from raurau_sandbox.uploads.errors import BundleError

_MOST_PARSED = 100_000
_MOST_STATEMENTS = 5000
_MOST_STRINGS = 300_000
_PARSER_SECONDS = 2

_PARSER = """
import _ast, json, sys
for name, text in json.load(sys.stdin):
    try:
        compile(text, "<upload>", "exec", _ast.PyCF_ONLY_AST)
    except SyntaxError as error:
        print(json.dumps([name, error.lineno, error.msg]))
        break
"""

_COMMENT_OR_STRING = re.compile(
    r"""
      \#[^\n]*+
    | \"\"\"(?:[^"\\]++|\\.|"(?!""))*+(?:\"\"\")?
    | '''(?:[^'\\]++|\\.|'(?!''))*+(?:''')?
    | "(?:[^"\\\n]++|\\.)*+"?
    | '(?:[^'\\\n]++|\\.)*+'?
    """,
    re.VERBOSE | re.DOTALL,
)
_STATEMENT = re.compile(
    r"""
      ^class\ ++(?P<name>\w{1,200}+)\s{0,9}+\((?P<bases>[^():]{0,500}+)
    | ^[\ \t]++(?P<choose>def\ ++choose\b)
    | ^BOT\ *+(?::[^=\n]{0,99}+)?=(?P<value>[^\n]{0,500}+)
    | ^[\ \t]*+from\ ++(?P<source>[\w.]++)\ ++import\b(?P<names>\ *+\([^()]{0,999}+|[^\n]{0,999}+)
    | ^[\ \t]*+import\ ++(?P<module>\w++)
    """,
    re.VERBOSE | re.MULTILINE,
)
# A string has become a 0 by now.
_CONSTANT = re.compile(r"\s*+([fr]?\d++|None)\s*+$")
_NAME_OR_CALL = re.compile(r"(?:\w++\.)*+(\w++)(\(.*+)?")


@dataclass
class Outline:
    """What a file says at its top level. Names have lost their dotted prefixes."""

    classes: dict[str, set[str]] = field(default_factory=dict)
    """Each class with the names of its bases."""
    choosers: set[str] = field(default_factory=set)
    """The classes that have a method `choose` of their own."""
    chosen: str | None = None
    """The name in a line `BOT = Name` or `BOT = Name(...)`. Empty if it is too involved to read."""
    call: str = ""
    """What follows that name."""
    imports: set[str] = field(default_factory=set)
    statements: int = 0


def decode(name: str, data: bytes) -> str:
    """The text as Python would read it."""
    try:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(data).readline)
        # No editor writes these two, and they take quadratic time.
        if b"\0" not in data and not re.search("(?i)punycode|idna", encoding):
            return io.TextIOWrapper(io.BytesIO(data), encoding).read()
    except (SyntaxError, ValueError, LookupError):
        pass
    raise BundleError(
        f"{show(name)} is not text that Python can read: it may be UTF-16, an old Windows "
        "encoding or no text at all. Save it as UTF-8."
    )


def outline(text: str) -> Outline:
    found = Outline()
    aliases: dict[str, str] = {}
    code = _COMMENT_OR_STRING.sub(lambda it: "" if it[0][0] == "#" else "0", text, _MOST_STRINGS)
    for match in islice(_STATEMENT.finditer(code), _MOST_STATEMENTS):
        found.statements += 1
        if match["name"]:
            bases = re.findall(r"\b(\w++)(?!\.)", match["bases"])
            found.classes[match["name"]] = {aliases.get(base, base) for base in bases[:10]}
        elif match["choose"]:
            found.choosers.update(islice(reversed(found.classes), 1))
        elif match["value"] is not None:
            if _CONSTANT.match(match["value"]):
                continue
            named = _NAME_OR_CALL.fullmatch(match["value"].strip(" \t;"))
            found.chosen = aliases.get(named[1], named[1]) if named else ""
            found.call = (named and named[2]) or ""
        else:
            found.imports.add((match["source"] or match["module"]).partition(".")[0])
            renamed = re.findall(r"\b(\w++)\s++as\s++(\w++)", match["names"] or "")
            aliases |= {alias: real for real, alias in renamed}
    return found


def check_syntax(texts: Mapping[str, str]) -> None:
    """Refuse a syntax error at once, if it is cheap to find. The check finds all others.

    The parser runs in a process of its own, since some inputs take it for ever or crash it.
    """
    sizes = accumulate(map(len, texts.values()))
    small = [item for item, size in zip(texts.items(), sizes, strict=True) if size <= _MOST_PARSED]
    try:
        found = subprocess.run(
            [sys.executable, "-I", "-S", "-W", "ignore", "-c", _PARSER],
            input=json.dumps(small).encode(),
            capture_output=True,
            timeout=_PARSER_SECONDS,
        ).stdout
    except (subprocess.TimeoutExpired, OSError):
        return
    if found:
        name, line, problem = json.loads(found)
        # Ours is not the Python of the bots if they run under Docker.
        raise BundleError(
            f"{show(name)} has a syntax error in line {line}: {problem[:200]}. "
            f"Mend it, and try again. It was read with Python {PYTHON}. {IF_NEWER}"
        )
