"""The names that people give to themselves, their bots and their tournaments."""

import unicodedata

from raurau_platform.core.errors import Refused

NAME_LENGTH = 40
# Far longer than any name. Normalising a run of accents takes quadratic time, and holds the GIL.
_LONGEST_KEY = 1000

# These would turn round the text that follows a name. Right-to-left letters need none of them.
_DIRECTION_CONTROLS = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}


def clean_name(text: str, what: str, length: int = NAME_LENGTH) -> str:
    """Check a name and tidy its spaces. `what` begins the error, as in "A bot's name"."""
    name = " ".join(unicodedata.normalize("NFC", text[: 10 * length]).split())
    if len(name) > length or len(text) > 10 * length:
        raise Refused(f"{what} can have at most {length} characters.")
    if any(_is_control(character) for character in name):
        raise Refused(f"{what} cannot hold control characters.")
    if not name_key(name):
        raise Refused(f"{what} cannot be empty.")
    return name


def name_key(name: str) -> str:
    """The form in which names are compared: without case or invisible marks."""
    folded = unicodedata.normalize("NFKC", name[:_LONGEST_KEY]).casefold()
    return " ".join("".join(c for c in folded if unicodedata.category(c) != "Cf").split())


def shortened(text: str, length: int) -> str:
    """A user's text for a message: cut to this length, and with "?" for what cannot be printed."""
    text = "".join(c if c.isprintable() else "?" for c in text[: length + 1])
    return text if len(text) <= length else f"{text[: length - 1]}…"


def _is_control(character: str) -> bool:
    return (
        unicodedata.category(character) in ("Cc", "Cs")
        or unicodedata.bidirectional(character) in _DIRECTION_CONTROLS
    )
