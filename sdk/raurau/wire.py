"""The messages between the referee and a bot's process. docs/wire.md describes them."""

import json
from collections.abc import Iterable
from dataclasses import fields
from functools import lru_cache
from operator import attrgetter
from typing import Any

from raurau.cards import Card, parse_cards
from raurau.events import Event
from raurau.moves import Move
from raurau.rules import Rules
from raurau.view import View

Message = dict[str, Any]

LONGEST_REPLY = 128 * 1024
LONGEST_NOTE = 1000
LONGEST_TRACEBACK = 8000

# Put in the log just before a reply. Docker can deliver the two streams out of order.
LOG_MARK = b"\0"

_to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_from_json = json.JSONDecoder().raw_decode


def encode(message: Message) -> bytes:
    return (_to_json(message) + "\n").encode()


def decode(line: bytes) -> Any:
    return _from_json(line.decode())[0]


# After each switch of process, Python runs several times slower than in a warm loop. So a view is
# a plain row, and the loops over it are left to C.
_text_of = attrgetter("_text")
_card = lru_cache(52)(Card.parse)
_move = lru_cache(8192)(Move.parse)
_event = lru_cache(8192)(Event.parse)

_AS_TEXT = ("rules", "legal_moves", "hand", "discard", "melds", "history")
_PLAIN = tuple(field.name for field in fields(View) if field.name not in _AS_TEXT)
_plain_values = attrgetter(*_PLAIN)


def _write_cards(cards: Iterable[Card]) -> str:
    return " ".join(map(_text_of, cards))


@lru_cache(1024)
def _read_melds(text: str) -> tuple[tuple[Card, ...], ...]:
    return tuple(parse_cards(meld) for meld in text.split(",") if meld)


class ViewWriter:
    """Writes one seat's views of one game. Each carries only the events that are new."""

    def __init__(self) -> None:
        self._events_sent = 0

    def write(self, view: View) -> list[Any]:
        news = view.history[self._events_sent :]
        self._events_sent += len(news)
        return [
            list(map(_text_of, view.legal_moves)),
            _write_cards(view.hand),
            _write_cards(view.discard),
            ",".join(map(_write_cards, view.melds)),
            list(map(_text_of, news)),
            _plain_values(view),
        ]


class ViewReader:
    """Makes views again out of what a `ViewWriter` wrote."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._history: tuple[Event, ...] = ()

    def read(self, row: list[Any]) -> View:
        moves, hand, discard, melds, news, plain = row
        self._history += tuple(map(_event, news))
        values = dict(zip(_PLAIN, plain, strict=True))
        values["rules"] = self._rules
        values["legal_moves"] = tuple(map(_move, moves))
        values["hand"] = tuple(map(_card, hand.split()))
        values["discard"] = tuple(map(_card, discard.split()))
        values["melds"] = _read_melds(melds)
        values["history"] = self._history
        values["hand_sizes"] = tuple(values["hand_sizes"])
        values["finished"] = tuple(values["finished"])
        view = object.__new__(View)  # as in `Game.view`
        object.__setattr__(view, "__dict__", values)
        return view
