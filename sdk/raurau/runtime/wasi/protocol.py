"""The messages that a module is sent. docs/any-language.md describes them, and they are released.

Keys and kinds of message may be added. None may change or go, and no string may need an escape.
"""

import json
from collections.abc import Sequence
from functools import lru_cache
from operator import attrgetter

from raurau.cards import cards_in, write_cards
from raurau.engine.state import State
from raurau.game import Game
from raurau.melds import SHAPES
from raurau.rules import EFFECTS
from raurau.runtime.wire import members

VERSION = 1
# The most that every language's usual integer holds.
_LARGEST = 2**31 - 1

_text_of = attrgetter("_text")


class MessageWriter:
    """Writes what `game.view(seat)` holds, as JSON without the braces, for one game.

    Each message carries only the events that are new.
    """

    def __init__(self, seat: int) -> None:
        self._seat, self._events_sent = seat, 0

    def start(self, game: Game, seed: int) -> str:
        rules = game.rules
        message = {
            "do": "start",
            "protocol": VERSION,
            "seed": seed & _LARGEST,
            "players": rules.players,
            "decks": rules.decks,
            "hand_size": rules.hand_size,
            **{f"{effect}_rank": getattr(rules, effect) for effect in EFFECTS},
        }
        return f"{members(message)},{self._own_cards(game._state)}"

    def choose(self, game: Game, time_left: float) -> str:
        """Write a `choose` message. It is built by hand, as it is most of a quick bot's cost."""
        state, self.moves = game._state, game.legal_moves()
        self.move_texts = list(map(_text_of, self.moves))
        moves = '","'.join(self.move_texts)
        return (
            f'"do":"choose","legal_moves":["{moves}"],{self._own_cards(state)},'
            f'"melds":{_melds(state.melds)},'
            f'"hand_sizes":[{",".join(map(str, map(int.bit_count, state.hands)))}],'
            f'"stock_size":{len(state.stock)},'
            f'"milliseconds_left":{int(min(1000 * time_left, _LARGEST))},'
            f'"turn":{state.turn},"direction":{state.direction},'
            f'"pending_draw":{state.pending_draw},"wish":{_to_json(state.wish)},'
            f'"skip":{_to_json(state.skip)},"maumau_done":{_to_json(state.maumau_done)},'
            f'"romme_done":{_to_json(state.romme_done)},"asking":{_to_json(state.asking)},'
            f'"finished":{_to_json(tuple(state.finished))},"idle_turns":{state.idle_turns},'
            f'"turns":{state.turns},"events":{self._new_events(state)}'
        )

    def end(self, game: Game, places: Sequence[int]) -> str:
        events = self._new_events(game._state)
        return f'"do":"end","places":{_to_json(tuple(places))},"events":{events}'

    def _own_cards(self, state: State) -> str:
        hand = _texts(cards_in(state.hands[self._seat]))
        return f'"seat":{self._seat},"hand":{hand},"discard":{_texts(state.discard)}'

    def _new_events(self, state: State) -> str:
        news = state.history(self._seat, self._events_sent)
        self._events_sent += len(news)
        return _texts(news)


def _texts(things: Sequence[object]) -> str:
    return '["' + '","'.join(map(_text_of, things)) + '"]' if things else "[]"


@lru_cache(4096, typed=True)
def _to_json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


@lru_cache(1024)
def _melds(melds: tuple[int, ...]) -> str:
    return _to_json(tuple(write_cards(SHAPES[meld]) for meld in melds))
