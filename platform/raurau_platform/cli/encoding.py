"""Output for a terminal or a pipe whose encoding lacks some characters."""

import codecs
import io
import sys

_PLAIN = dict(zip("♣♦♥♠“”‘’é–−×", "CDHS\"\"''e--x", strict=True))


def allow_any_encoding() -> None:
    """Write 9H for 9♥ instead of failing. Other letters are escaped, so two names stay two."""
    codecs.register_error("raurau", _spell_plainly)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="raurau")


def _spell_plainly(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    missing = error.object[error.start : error.end]
    plain = "".join(_PLAIN.get(character, character) for character in missing)
    return plain.encode("ascii", "backslashreplace").decode(), error.end
