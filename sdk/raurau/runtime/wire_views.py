"""A view as it goes over the wire.

It is a list: the legal moves, the hand, the discard pile, the melds, the events since this seat's
last request, and the other fields of `View` in their order there, from `seat` to `ended`.
"""

from functools import lru_cache
from operator import attrgetter
from typing import Any

from raurau.cards import DECK, Card, cards_in, write_cards
from raurau.events import Event
from raurau.game import Game
from raurau.melds import SHAPES
from raurau.moves import Move
from raurau.rules import Rules
from raurau.view import View

# After each switch of process, Python runs several times slower than in a warm loop. So a view is
# written as JSON straight from the game's state, and the loops over it are left to C. No text of
# the engine's needs escaping.
_text_of = attrgetter("_text")
_card = {str(card): card for card in DECK}.__getitem__
_move = lru_cache(8192)(Move.parse)
_event = lru_cache(8192)(Event.parse)
_JSON = {False: "false", True: "true"}


@lru_cache(1024)
def _write_melds(melds: tuple[int, ...]) -> str:
    return ",".join(write_cards(SHAPES[meld]) for meld in melds)


@lru_cache(1024)
def _read_melds(text: str) -> tuple[tuple[Card, ...], ...]:
    return tuple(tuple(map(_card, meld.split())) for meld in text.split(",") if meld)


@lru_cache(1024)
def _read_moves(text: str) -> tuple[Move, ...]:
    return tuple(map(_move, text.split(","))) if text else ()


class ViewWriter:
    """Writes what `game.view(seat)` holds, for one game. Each call sends only new events."""

    def __init__(self, game: Game, seat: int) -> None:
        self._game, self._seat = game, seat
        self._events_sent = 0

    def write(self, time_left: float) -> str:
        game, seat, state = self._game, self._seat, self._game._state
        self.moves = game.legal_moves() if seat == game.to_move else []
        self.move_texts = list(map(_text_of, self.moves))
        news = state.history(seat, self._events_sent)
        self._events_sent += len(news)
        return (
            f'["{",".join(self.move_texts)}",'
            f'"{" ".join(map(_text_of, cards_in(state.hands[seat])))}",'
            f'"{" ".join(map(_text_of, state.discard))}",'
            f'"{_write_melds(state.melds)}","{",".join(map(_text_of, news))}",'
            f"{seat},{[*map(int.bit_count, state.hands)]},{len(state.stock)},{time_left},"
            f'{state.turn},{state.direction},{state.pending_draw},"{state.wish or ""}",'
            f"{_JSON[state.skip]},{_JSON[state.maumau_done]},{_JSON[state.romme_done]},"
            f"{'null' if state.asking is None else state.asking},{[*state.finished]},"
            f'{state.idle_turns},{state.turns},"{state.ended or ""}"]'
        )


class ViewReader:
    """Makes views again out of what a `ViewWriter` wrote."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._history: tuple[Event, ...] = ()

    def read(self, row: list[Any]) -> View:
        if row[4]:
            self._history += tuple(map(_event, row[4].split(",")))
        fields = {
            "rules": self._rules,
            "legal_moves": _read_moves(row[0]),
            "hand": tuple(map(_card, row[1].split())),
            "discard": tuple(map(_card, row[2].split())),
            "melds": _read_melds(row[3]),
            "history": self._history,
            "seat": row[5],
            "hand_sizes": tuple(row[6]),
            "stock_size": row[7],
            "time_left": row[8],
            "turn": row[9],
            "direction": row[10],
            "pending_draw": row[11],
            "wish": row[12] or None,
            "skip": row[13],
            "maumau_done": row[14],
            "romme_done": row[15],
            "asking": row[16],
            "finished": tuple(row[17]),
            "idle_turns": row[18],
            "turns": row[19],
            "ended": row[20] or None,
        }
        view = object.__new__(View)  # as in `Game.view`
        object.__setattr__(view, "__dict__", fields)
        return view
