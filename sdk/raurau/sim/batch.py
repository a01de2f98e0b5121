"""Many games, stepped together."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from raurau.errors import IllegalMove
from raurau.rules import Rules
from raurau.sim import arguments
from raurau.sim.actions import ACTIONS
from raurau.sim.tables import NativeTables, PythonTables

MOST_GAMES = 100_000


class StepResult(NamedTuple):
    rewards: NDArray[np.float32]
    """By game and seat: twice the score less 1 where a game has just ended, and else 0."""
    done: NDArray[np.bool_]
    """The games that have just ended. Each has been dealt anew."""


class Batch:
    """`size` games under one set of rules. Every array has a row for each, and is yours to keep.

    batch = Batch(Rules(players=2), 1024, seed=1)
    rewards, done = batch.step(batch.legal_mask().argmax(axis=1))
    """

    def __init__(self, rules: Rules, size: int, seed: arguments.AnySeed = None) -> None:
        self._rules = arguments.check_rules(rules)
        self._size = arguments.count("size", size, 1, MOST_GAMES)
        self._tables = (NativeTables if rules.decks == 1 else PythonTables)(rules, self._size)
        self.reset(seed)

    @property
    def rules(self) -> Rules:
        return self._rules

    @property
    def size(self) -> int:
        return self._size

    def __len__(self) -> int:
        return self._size

    def reset(self, seed: arguments.AnySeed = None) -> None:
        """Deal every game anew. The seed settles each row's deals, however its games go."""
        self._tables.deal(arguments.key_of(seed))

    @property
    def to_move(self) -> NDArray[np.int32]:
        """The seat that decides next in each game."""
        return self._tables.to_move()

    def observe(self, seats: ArrayLike | None = None) -> NDArray[np.int8]:
        """What the seats to move know, or else one given seat, or one for each game."""
        if seats is None:
            return self._tables.observe(self.to_move)
        seats = np.full(self._size, seats) if np.ndim(seats) == 0 else seats
        return self._tables.observe(self._one_each("seats", seats, self._rules.players))

    def legal_mask(self) -> NDArray[np.bool_]:
        """Whether each action is legal, for the seats to move."""
        return self._tables.legal_mask()

    def house_actions(self, policy: str = "careful") -> NDArray[np.int32]:
        """What the house bot "random", "greedy" or "careful" would do in each game."""
        return self._tables.house_actions(arguments.policy_number(policy))

    def step(self, actions: ArrayLike) -> StepResult:
        """Make one move in every game, or raise `IllegalMove` and change none."""
        chosen = self._one_each("actions", actions, len(ACTIONS))
        if (game := self._tables.step(chosen)) is not None:
            raise IllegalMove(
                f"action {chosen[game]} ({ACTIONS[chosen[game]]}) is illegal in game {game}: "
                "choose from legal_mask()"
            )
        return StepResult(self._tables.rewards.copy(), self._tables.done.copy())

    def position(self, game: int) -> dict[str, Any]:
        """One game with every card shown, for `Game.from_position`."""
        return self._tables.position(arguments.count("game", game, 0, self._size - 1))

    def _one_each(self, name: str, values: ArrayLike, limit: int) -> NDArray[Any]:
        array = np.asarray(values)
        if array.shape != (self._size,):
            raise ValueError(f"{name} must have the shape ({self._size},), not {array.shape}")
        if array.dtype.kind not in "iu":
            raise ValueError(f"{name} must be whole numbers, not {array.dtype}")
        if array.astype(np.uint64).max() >= limit:  # a negative number becomes a huge one
            game = np.argmax((array < 0) | (array >= limit))
            raise ValueError(f"{name} must be 0 to {limit - 1}, but game {game} has {array[game]}")
        return array
