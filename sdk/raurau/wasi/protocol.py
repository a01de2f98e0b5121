"""The messages that a module is sent. docs/any-language.md describes them, and they are released.

Keys and kinds of message may be added. None may change or go, and no string may need an escape.
"""

import json
from collections.abc import Sequence
from functools import lru_cache
from operator import attrgetter

from raurau.cards import Card, write_cards
from raurau.events import Event
from raurau.rules import EFFECTS
from raurau.view import View
from raurau.wire import members

VERSION = 1
# The most that every language's usual integer holds.
_LARGEST = 2**31 - 1

_text_of = attrgetter("_text")


class MessageWriter:
    """Writes one seat's messages of one game, as JSON without the braces.

    Each carries only the events that are new.
    """

    def __init__(self) -> None:
        self._events_sent = 0

    def start(self, view: View, seed: int) -> str:
        rules = view.rules
        message = {
            "do": "start",
            "protocol": VERSION,
            "seed": seed & _LARGEST,
            "players": rules.players,
            "decks": rules.decks,
            "hand_size": rules.hand_size,
            **{f"{effect}_rank": getattr(rules, effect) for effect in EFFECTS},
            "seat": view.seat,
        }
        return f'{members(message)},"hand":{_texts(view.hand)},"discard":{_texts(view.discard)}'

    def choose(self, view: View) -> str:
        """Written by hand, since this is most of what a quick bot costs the referee."""
        return (
            f'"do":"choose","legal_moves":{_texts(view.legal_moves)},"seat":{view.seat},'
            f'"hand":{_texts(view.hand)},"discard":{_texts(view.discard)},'
            f'"melds":{_melds(view.melds)},"hand_sizes":{_plain(view.hand_sizes)},'
            f'"stock_size":{view.stock_size},'
            f'"milliseconds_left":{int(min(1000 * view.time_left, _LARGEST))},'
            f'"turn":{view.turn},"direction":{view.direction},"pending_draw":{view.pending_draw},'
            f'"wish":{_plain(view.wish)},"skip":{_plain(view.skip)},'
            f'"maumau_done":{_plain(view.maumau_done)},"romme_done":{_plain(view.romme_done)},'
            f'"asking":{_plain(view.asking)},"finished":{_plain(view.finished)},'
            f'"idle_turns":{view.idle_turns},"turns":{view.turns},'
            f'"events":{self._news(view.history)}'
        )

    def end(self, history: Sequence[Event], places: Sequence[int]) -> str:
        return f'"do":"end","places":{_plain(tuple(places))},"events":{self._news(history)}'

    def _news(self, history: Sequence[Event]) -> str:
        news = history[self._events_sent :]
        self._events_sent = len(history)
        return _texts(news)


def _texts(things: Sequence[object]) -> str:
    return '["' + '","'.join(map(_text_of, things)) + '"]' if things else "[]"


@lru_cache(4096, typed=True)
def _plain(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


@lru_cache(1024)
def _melds(melds: tuple[tuple[Card, ...], ...]) -> str:
    return _plain(tuple(map(write_cards, melds)))
