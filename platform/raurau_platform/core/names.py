"""The names that people give to themselves, their bots and their tournaments."""

import unicodedata

from raurau_platform.core.errors import Refused

NAME_LENGTH = 40
# Far longer than any name. Normalising a run of accents takes quadratic time, and holds the GIL.
_LONGEST_KEY = 1000

# These would turn round the text that follows a name. Right-to-left letters need none of them.
_DIRECTION_CONTROLS = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}


def clean_name(text: str, what: str, length: int = NAME_LENGTH) -> str:
    """Any visible text will do, with its spaces tidied. `what` is, say, "A bot's name"."""
    name = " ".join(unicodedata.normalize("NFC", text[: 10 * length]).split())
    if len(name) > length or len(text) > 10 * length:
        raise Refused(f"{what} can have at most {length} characters.")
    if any(_is_control(character) for character in name):
        raise Refused(f"{what} cannot hold control characters.")
    if not name_key(name):
        raise Refused(f"{what} cannot be empty.")
    return name


def name_key(name: str) -> str:
    """What two names must not share: they would look alike but for case or invisible marks."""
    folded = unicodedata.normalize("NFKC", name[:_LONGEST_KEY]).casefold()
    return " ".join("".join(c for c in folded if unicodedata.category(c) != "Cf").split())


def _is_control(character: str) -> bool:
    return (
        unicodedata.category(character) in ("Cc", "Cs")
        or unicodedata.bidirectional(character) in _DIRECTION_CONTROLS
    )
