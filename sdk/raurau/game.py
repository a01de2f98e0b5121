"""A game of Rau Rau. The referee, replays, people's tables and bots' searches all use this."""

from __future__ import annotations

import math
import sys
from functools import partial
from typing import Any

from raurau.cards import cards_in
from raurau.engine import masks, turns
from raurau.engine.legal import legal_moves
from raurau.engine.position import read_position, write_position
from raurau.engine.refusals import why_illegal
from raurau.engine.state import State, deal
from raurau.errors import IllegalMove, quote
from raurau.events import Event
from raurau.melds import SHAPES
from raurau.moves import Move
from raurau.rules import Rules
from raurau.seeds import Seed, Shuffle, keyed_shuffle, make_key
from raurau.view import View

# A stored bot may hold a pickled game, which names these two modules as format 2 called them.
sys.modules.update({"raurau.masks": masks, "raurau.state": sys.modules[State.__module__]})


class Game:
    """A game with every card known. The same seed and moves always give the same game.

    game = Game(Rules(players=2), seed=1)
    while not game.is_over:
        game.apply(game.legal_moves()[0])
    print(game.places())
    """

    __slots__ = ("_legal", "_state")

    def __init__(self, rules: Rules, seed: Seed | None = None) -> None:
        self._state = deal(rules, seeded_shuffle(seed))
        self._legal: tuple[Move, ...] | None = None

    @staticmethod
    def from_position(position: dict[str, Any], seed: Seed | None = None) -> Game:
        """Set up a position, for instance for a test. `seed` decides later shuffles."""
        return game_of(read_position(position, seeded_shuffle(seed)))

    def position(self) -> dict[str, Any]:
        """The position as plain data, ready for `json.dump` or `from_position`."""
        return write_position(self._state)

    def __repr__(self) -> str:
        state = "over" if self.is_over else f"seat {self.to_move} to move"
        return f"<Game of {self.rules.players} players after {self._state.turns} turns, {state}>"

    def __str__(self) -> str:
        from raurau.engine import display  # it imports this module

        return display.as_text(display.game_rows(self))

    def _repr_html_(self) -> str:
        from raurau.engine import display

        return display.as_html(display.game_rows(self))

    @property
    def rules(self) -> Rules:
        return self._state.rules

    @property
    def to_move(self) -> int | None:
        """The seat that decides next, which may be one asked to catch. `None` at the end."""
        state = self._state
        if state.ended:
            return None
        return state.turn if state.asking is None else state.asking

    @property
    def is_over(self) -> bool:
        return self._state.ended is not None

    @property
    def history(self) -> tuple[Event, ...]:
        """All events so far, with every drawn card shown."""
        return self._state.history(None)

    def legal_moves(self) -> list[Move]:
        """The moves open to the seat `to_move`."""
        legal = self._legal = self._legal or legal_moves(self._state)
        return [*legal]

    def apply(self, move: Move | str, call: bool = True) -> None:
        """Make a move, or raise `IllegalMove` and change nothing.

        `call=False` keeps quiet when this move ends the turn and "Rau" or "Rau-Rau" is due.
        """
        for legal in self._legal or legal_moves(self._state):
            if legal is move:
                break
        else:
            legal = self._find_legal(move)
        self._legal = turns.make_move(self._state, legal, call)

    def _find_legal(self, move: Move | str) -> Move:
        """The engine's own object for a move that was made or written elsewhere."""
        move = Move.parse(str(move) if isinstance(move, Move) else move)
        for legal in self.legal_moves():
            if legal == move:
                return legal
        raise IllegalMove(f"{move} is illegal: {why_illegal(self._state, move)}")

    def places(self) -> list[int]:
        """Each seat's place, from 1, once the game is over. Seats can share a place."""
        if not self.is_over:
            raise ValueError("the game is not over, so there are no places yet")
        return turns.places(self._state)

    def clone(self) -> Game:
        """A copy to try moves on. It would shuffle just as this game will."""
        return game_of(self._state.copy(), self._legal)

    def view(self, seat: int, time_left: float = math.inf) -> View:
        """What one seat may know. It holds no hidden card, and later moves do not change it."""
        state = self._state
        if seat not in range(state.rules.players):
            raise ValueError(f"the seats are 0 to {state.rules.players - 1}, not {quote(seat)}")
        fields = {
            "rules": state.rules,
            "seat": seat,
            "hand": cards_in(state.hands[seat]),
            "legal_moves": tuple(self.legal_moves()) if seat == self.to_move else (),
            "discard": tuple(state.discard),
            "melds": tuple(map(SHAPES.__getitem__, state.melds)),
            "hand_sizes": tuple(map(int.bit_count, state.hands)),
            "stock_size": len(state.stock),
            "history": state.history(seat),
            "time_left": time_left,
            "turn": state.turn,
            "direction": state.direction,
            "pending_draw": state.pending_draw,
            "wish": state.wish,
            "skip": state.skip,
            "maumau_done": state.maumau_done,
            "romme_done": state.romme_done,
            "asking": state.asking,
            "finished": state.finished,
            "idle_turns": state.idle_turns,
            "turns": state.turns,
            "ended": state.ended,
        }
        # A frozen dataclass's __init__ would take longer than all the rest.
        view = object.__new__(View)
        object.__setattr__(view, "__dict__", fields)
        return view


def seeded_shuffle(seed: Seed | None) -> Shuffle:
    return partial(keyed_shuffle, make_key(seed))


def game_of(state: State, legal: tuple[Move, ...] | None = None) -> Game:
    """Wrap a state, for the parts of the SDK that make their own."""
    game = object.__new__(Game)
    game._state, game._legal = state, legal
    return game
