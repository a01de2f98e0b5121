"""The messages between the referee and a bot's process. docs/wire.md describes them."""

import json
from collections.abc import Callable, Iterable
from typing import Any

from raurau.cards import parse_cards, write_cards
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


def encode(message: Message) -> bytes:
    return (_to_json(message) + "\n").encode()


def _texts(items: Iterable[object]) -> list[str]:
    return list(map(str, items))


# How to write and read those fields of a view that JSON cannot carry as they are.
_WRITE: dict[str, Callable[[Any], object]] = {
    "rules": Rules.to_dict,
    "hand": write_cards,
    "legal_moves": _texts,
    "discard": write_cards,
    "melds": lambda melds: list(map(write_cards, melds)),
}
_READ: dict[str, Callable[[Any], object]] = {
    "rules": Rules.from_dict,
    "hand": parse_cards,
    "legal_moves": lambda texts: tuple(map(Move.parse, texts)),
    "discard": parse_cards,
    "melds": lambda melds: tuple(map(parse_cards, melds)),
    "hand_sizes": tuple,
    "finished": tuple,
}


class ViewWriter:
    """Writes one seat's views of one game, each as what has changed since the last."""

    def __init__(self) -> None:
        self._last: dict[str, Any] = {}

    def write(self, view: View) -> Message:
        last, fields = self._last, vars(view)
        self._last = fields
        changes = {
            name: _WRITE[name](value) if name in _WRITE else value
            for name, value in fields.items()
            if name != "history" and (not last or last[name] != value)
        }
        changes["events"] = _texts(view.history[len(last.get("history", ())) :])
        return changes


class ViewReader:
    """Makes whole views again out of what a `ViewWriter` wrote."""

    def __init__(self) -> None:
        self._fields: dict[str, Any] = {"history": ()}

    def read(self, changes: Message) -> View:
        fields = self._fields
        for name, value in changes.items():
            if name == "events":
                fields["history"] += tuple(map(Event.parse, value))
            else:
                fields[name] = _READ[name](value) if name in _READ else value
        # A frozen dataclass sets its fields one by one, which takes ten times as long.
        view = object.__new__(View)
        vars(view).update(fields)
        return view
