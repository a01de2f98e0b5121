"""What the table shows of a move's events: the cards that fly, and what is shouted."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from raurau import events
from raurau.events import Event

Place = int | str
"""A seat's hand, or "stock", "discard" or "melds"."""


class Flight(NamedTuple):
    card: str | None
    """`None` for a card that stays face down."""
    source: Place
    target: Place


class Shout(NamedTuple):
    seat: int
    text: str


def motion(happened: Iterable[Event]) -> dict[str, list[Flight] | list[Shout]]:
    """The keys `flights` and `shouts` of a frame."""
    happened = tuple(happened)
    return {
        "flights": [flight for event in happened for flight in _flights(event)],
        "shouts": [shout for event in happened if (shout := _shout(event))],
    }


def _flights(event: Event) -> Iterator[Flight]:
    match event:
        case events.Played(seat, card):
            yield Flight(str(card), seat, "discard")
        case events.Took(seat, card):
            yield Flight(str(card), "discard", seat)
        case events.Drew(seat, count, cards):
            yield from (Flight(str(card), "stock", seat) for card in cards)
            yield from [Flight(None, "stock", seat)] * (count - len(cards))
        case events.LaidOff(seat, card):
            yield Flight(str(card), seat, "melds")
        case events.Melded(seat, cards):
            yield from (Flight(str(card), seat, "melds") for card in cards)
        case events.MeldReturned(cards):
            yield from (Flight(str(card), "melds", "stock") for card in cards)
        case events.Restocked(cards):
            yield from (Flight(None, "discard", "stock") for _ in cards[:6])


def _shout(event: Event) -> Shout | None:
    match event:
        case events.Called(seat, cards_left):
            return Shout(seat, "Rau!" if cards_left else "Rau-Rau!")
        case events.Caught(_, by):
            return Shout(by, "Caught you!")
        case events.Skipped(seat):
            return Shout(seat, "Misses a turn")
        case events.Passed(seat):
            return Shout(seat, "Pass")
    return None
