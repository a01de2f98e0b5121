"""The messages between the referee and a bot's process. docs/wire.md describes them."""

import json
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import compress, repeat
from operator import attrgetter, ne
from typing import Any

from raurau.cards import Card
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


# After each switch of process, Python code runs several times slower than in a warm loop. So
# these helpers leave their loops to C.
_text_of = attrgetter("_text")
_card = lru_cache(52)(Card.parse)
_move = lru_cache(8192)(Move.parse)
_event = lru_cache(8192)(Event.parse)


def _write_cards(cards: Iterable[Card]) -> str:
    return " ".join(map(_text_of, cards))


def _read_cards(text: str) -> tuple[Card, ...]:
    return tuple(map(_card, text.split()))


# How to write and read those fields of a view that JSON cannot carry as they are.
_WRITE: dict[str, Callable[[Any], object]] = {
    "rules": Rules.to_dict,
    "hand": _write_cards,
    "legal_moves": lambda moves: list(map(_text_of, moves)),
    "discard": _write_cards,
    "melds": lambda melds: list(map(_write_cards, melds)),
}
_READ: dict[str, Callable[[Any], object]] = {
    "rules": Rules.from_dict,
    "hand": _read_cards,
    "legal_moves": lambda texts: tuple(map(_move, texts)),
    "discard": _read_cards,
    "melds": lambda melds: tuple(map(_read_cards, melds)),
    "hand_sizes": tuple,
    "finished": tuple,
}


class ViewWriter:
    """Writes one seat's views of one game, each as what has changed since the last."""

    def __init__(self) -> None:
        self._last: Iterable[object] = repeat(object())
        self._events_sent = 0

    def write(self, view: View) -> Message:
        fields = vars(view).copy()
        history, moves = fields.pop("history"), fields.pop("legal_moves")
        changes = dict(compress(fields.items(), map(ne, fields.values(), self._last)))
        changes["legal_moves"] = moves  # slower to compare than to send
        for name in _WRITE.keys() & changes:
            changes[name] = _WRITE[name](changes[name])
        changes["events"] = list(map(_text_of, history[self._events_sent :]))
        self._last, self._events_sent = fields.values(), len(history)
        return changes


class ViewReader:
    """Makes whole views again out of what a `ViewWriter` wrote."""

    def __init__(self) -> None:
        self._fields: dict[str, Any] = {"history": ()}

    def read(self, changes: Message) -> View:
        fields = self._fields
        fields.update(changes)
        fields["history"] += tuple(map(_event, fields.pop("events")))
        for name in _READ.keys() & changes:
            fields[name] = _READ[name](fields[name])
        view = object.__new__(View)
        object.__setattr__(view, "__dict__", fields.copy())
        return view
