"""What happens in a game, as the seats see it. Events suit `match`:

match event:
    case Took(seat, card): ...
    case Played(seat, card, wish): ...
"""

from __future__ import annotations

import re
from functools import lru_cache

from raurau.cards import Card, parse_suit
from raurau.errors import NotationError, quote
from raurau.values import Value

_LONGEST_TEXT = 1000  # room for a restock of four decks


class Event(Value):
    """Any event. As text it is its class name and then its values: `Played 0 JH S`."""

    @staticmethod
    def parse(text: str) -> Event:
        """Read what `str(event)` wrote."""
        if not isinstance(text, str) or len(text) > _LONGEST_TEXT:
            raise NotationError(f"{quote(text)} is not an event")
        return _parse(text)


class Played(Event):
    """A card went on the discard pile. `wish` is the suit that a Jack named."""

    seat: int
    card: Card
    wish: str | None = None


class Drew(Event):
    """A seat drew `count` cards. Only that seat is shown the `cards`; for others it is empty.

    A draw that empties the stock midway is two of these, with a `Restocked` between them.
    """

    seat: int
    count: int
    cards: tuple[Card, ...] = ()


class Took(Event):
    """A seat took the discard pile's top card, so everyone knows one card of that hand."""

    seat: int
    card: Card


class Passed(Event):
    """A seat could neither draw, take nor play."""

    seat: int


class Melded(Event):
    """A seat laid a set or a run."""

    seat: int
    cards: tuple[Card, ...]


class LaidOff(Event):
    """A seat laid a card on the meld that had this index then."""

    seat: int
    card: Card
    index: int


class MeldReturned(Event):
    """A complete meld was shuffled into the stock. Later melds move down one index."""

    cards: tuple[Card, ...]


class Restocked(Event):
    """These cards, the discard pile less its top, were shuffled into a new stock."""

    cards: tuple[Card, ...]


class Reversed(Event):
    """The direction of play is now 1 (rising seat numbers) or -1."""

    direction: int


class Skipped(Event):
    """A seat missed its turn."""

    seat: int


class Called(Event):
    """A seat called "Rau" with one card left, or "Rau-Rau" with none."""

    seat: int
    cards_left: int


class MissedCall(Event):
    """A seat did not make a call that was due."""

    seat: int
    cards_left: int


class Caught(Event):
    """A seat was caught without its call. Its penalty card follows as a `Drew`."""

    seat: int
    by: int


class Ignored(Event):
    """A seat let a missed call go."""

    seat: int


class WentOut(Event):
    """A seat got rid of its cards."""

    seat: int
    place: int


_KINDS = {kind.__name__: kind for kind in Event.__subclasses__()}


@lru_cache(maxsize=8192)
def shared_event(kind: type[Event], *values: object) -> Event:
    """One object for equal events: looking it up is several times quicker than making it."""
    return kind(*values)


@lru_cache(maxsize=8192)
def _parse(text: str) -> Event:
    try:
        name, *words = text.split()
        kind = _KINDS[name]
        values = [_take_value(field, words) for field in kind._fields]
    except (KeyError, IndexError, ValueError):
        raise NotationError(f"{quote(text)} is not an event") from None
    if words:
        raise NotationError(f"{quote(text)} is not an event: it has too many words")
    return kind(*values)


def _take_value(field: str, words: list[str]) -> object:
    match field:
        case "card":
            return Card.parse(words.pop(0))
        case "cards":
            return tuple(Card.parse(words.pop(0)) for _ in range(len(words)))
        case "wish":
            return parse_suit(words.pop(0)) if words else None
    if not re.fullmatch("-?1" if field == "direction" else "[0-9]{1,3}", words[0]):
        raise ValueError(field)
    return int(words.pop(0))
