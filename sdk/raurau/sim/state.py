"""One native game, for a search of the author's own."""

from __future__ import annotations

from struct import Struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from raurau.errors import IllegalMove
from raurau.game import Game, game_of
from raurau.rules import Rules
from raurau.sim import arguments, packing
from raurau.sim.actions import ACTIONS
from raurau.sim.native import MOST_MOVES, CGame
from raurau.sim.net import Policy, set_plan
from raurau.sim.observations import size_of
from raurau.sim.workspace import Workspace, local
from raurau.view import View

_new = object.__new__
_SEATS = (*range(8), None)  # the core's "nobody" is -1
# By their count: reads the legal actions from `Workspace.legal`.
_READ_ACTIONS = [Struct(f"8x{count}i").unpack_from for count in range(MOST_MOVES + 1)]


class State:
    """A game with every card known, to clone, step and play out. Calls are automatic.

    state = sim.State.from_view(view, seed=self.rng)
    state.step(state.legal_actions()[0])
    score = state.playout()[view.seat]
    """

    # `_game` is the core's struct as bytes, which clones can share. `_dice` is one number that all
    # clones advance, so that their random playouts differ.
    __slots__ = ("_dice", "_game", "_legal", "rules", "to_move")

    rules: Rules
    to_move: int | None
    """The seat that decides next, or `None` at the end."""
    _game: bytes
    _legal: tuple[int, ...]
    _dice: list[int]

    def __init__(self, rules: Rules, seed: arguments.AnySeed = None) -> None:
        """Deal a new game."""
        self.rules, workspace = arguments.check_rules(rules), local.workspace
        self._dice = [arguments.random_of(seed)]
        workspace.rules[0] = packing.c_rules(rules)
        workspace.core.call("deal", workspace.rules, self._dice[0])
        self._read(workspace)

    @staticmethod
    def from_view(view: View, seed: arguments.AnySeed = None) -> State:
        """A game that could be the real one, dealt as `view.sample` deals."""
        arguments.check_view(view)
        state, workspace = _new(State), local.workspace
        state.rules, state._dice = view.rules, [arguments.random_of(seed)]
        workspace.sample(view, state._dice[0])
        state._read(workspace)
        return state

    @staticmethod
    def from_position(position: dict[str, Any], seed: arguments.AnySeed = None) -> State:
        """Set up a position, such as `game.position()`. `seed` decides later shuffles."""
        rules, game = packing.from_position(position)
        game.shuffles = arguments.random_of(seed)
        return _restore(rules, np.frombuffer(bytes(game), CGame), game.shuffles)

    def _read(self, workspace: Workspace) -> None:
        legal = workspace.legal
        self._game = workspace.game.tobytes()
        self.to_move, self._legal = _SEATS[legal[0]], _READ_ACTIONS[legal[1]](legal)

    def legal_actions(self) -> list[int]:
        """The actions open to the seat `to_move`, in rising order. `sim.ACTIONS` names them."""
        return [*self._legal]

    def step(self, action: int) -> None:
        """Make one move, or raise `IllegalMove` and change nothing."""
        if type(action) is not int or action not in self._legal:
            action = self._check(action)
        game, legal, make_move = local.stepping
        game[:] = self._game
        legal[2] = action
        make_move()
        self._game = game.tobytes()  # as in `_read`, since a call would cost a tenth of the step
        self.to_move, self._legal = _SEATS[legal[0]], _READ_ACTIONS[legal[1]](legal)

    def _check(self, action: object) -> int:
        number = arguments.count("an action", action, 0, len(ACTIONS) - 1)
        if self.to_move is None:
            raise IllegalMove("the game is over, so there is no move to make")
        if number not in self._legal:
            raise IllegalMove(
                f"action {number} ({ACTIONS[number]}) is illegal: choose from legal_actions()"
            )
        return number

    def clone(self) -> State:
        """A copy to try moves on. It would draw the same cards as this game."""
        clone = _new(State)
        clone._game = self._game
        clone._legal = self._legal
        clone._dice = self._dice
        clone.rules = self.rules
        clone.to_move = self.to_move
        return clone

    __copy__ = clone

    def playout(self, policy: Policy = "careful") -> list[float]:
        """Play this game to its end, if it is not there, and give each seat's score from 0 to 1."""
        workspace = local.workspace
        set_plan(workspace, policy)
        workspace.game[:] = self._game
        self._dice[0] += 1
        workspace.state.random = self._dice[0]
        workspace.play_out()
        self._game, self._legal, self.to_move = workspace.game.tobytes(), (), None
        return workspace.scores[: self.rules.players].tolist()  # type: ignore[return-value]

    def observe(self, seat: int | None = None, encoding: int = 1) -> NDArray[np.int8]:
        """What a seat knows, by default the one to move."""
        seat = self.to_move if seat is None else seat
        if seat is None:
            raise ValueError("the game is over and no seat is to move, so name one")
        seat = arguments.count("seat", seat, 0, self.rules.players - 1)
        workspace = local.workspace
        workspace.game[:] = self._game
        return workspace.observe_state(seat, int(encoding), size_of(encoding))

    def position(self) -> dict[str, Any]:
        """The game with every card shown, for `Game.from_position`."""
        return self._as_game().position()

    def _as_game(self) -> Game:
        return game_of(packing.state_of(CGame.from_buffer_copy(self._game), self.rules))

    def __str__(self) -> str:
        return str(self._as_game())

    def __repr__(self) -> str:
        return repr(self._as_game()).replace("Game", "State", 1)

    def _repr_html_(self) -> str:
        return self._as_game()._repr_html_()

    def __reduce__(self) -> tuple[Any, ...]:
        # As an array with named fields, which a later release can still read.
        return _restore, (self.rules, np.frombuffer(self._game, CGame), self._dice[0])


def _restore(rules: Rules, game: NDArray[Any], dice: int) -> State:
    state, workspace = _new(State), local.workspace
    state.rules, state._dice = rules, [dice]
    np.frombuffer(workspace.game, CGame)[:] = game
    workspace.list_actions()
    state._read(workspace)
    return state
