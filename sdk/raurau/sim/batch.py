"""Many games, stepped together."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from ctypes import c_bool, c_float, c_int32, c_uint64, sizeof
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from raurau.errors import IllegalMove, quote
from raurau.rules import Rules
from raurau.sim import arguments, packing
from raurau.sim.actions import ACTIONS
from raurau.sim.native import NOBODY, CKnowledge, COneDeckTable, Core, CPlan, CRules, CTable
from raurau.sim.net import Net, Policy, house_policy, set_plan
from raurau.sim.observations import OBSERVATION_SIZE, size_of
from raurau.sim.workspace import as_bytes, chunks, local
from raurau.view import View

MOST_GAMES = 100_000


class StepResult(NamedTuple):
    rewards: NDArray[np.float32]
    """By game and seat: twice the score less 1 where a game has just ended, and else 0."""
    done: NDArray[np.bool_]
    """The games that have ended. With `redeal`, each has been dealt anew."""


class Afterstates(NamedTuple):
    """One entry for each action, ordered by row and then by action."""

    rows: NDArray[np.int32]
    actions: NDArray[np.int32]
    observations: NDArray[np.int8]


class Batch:
    """`size` games under one set of rules. Every array has a row for each, and is yours to keep.

    A game that ends is dealt anew at once, or without `redeal` is left as it is.

        batch = Batch(Rules(players=2), 1024, seed=1)
        rewards, done = batch.step(batch.legal_mask().argmax(axis=1))
    """

    def __init__(
        self, rules: Rules, size: int, seed: arguments.AnySeed = None, *, redeal: bool = True
    ) -> None:
        self._allocate(rules, size, redeal)
        self.reset(seed)

    @staticmethod
    def from_view(
        view: View, size: int, seed: arguments.AnySeed = None, *, redeal: bool = False
    ) -> Batch:
        """Games that could each be the real one, dealt as `view.sample` deals."""
        arguments.check_view(view)
        batch = _empty(view.rules, size, redeal)
        batch._knowledge[0] = packing.c_knowledge(view)
        batch._start(seed, knowledge=batch._knowledge)
        return batch

    @staticmethod
    def from_positions(
        positions: Iterable[dict[str, Any]], seed: arguments.AnySeed = None, *, redeal: bool = False
    ) -> Batch:
        """One game for each position. They must have the same rules."""
        if isinstance(positions, Mapping | str) or not isinstance(positions, Iterable):
            raise TypeError(f"positions must be a list of positions, not {quote(positions)}")
        games = [packing.from_position(position) for position in positions]
        arguments.count("the number of positions", len(games), 1, MOST_GAMES)
        batch = _empty(games[0][0], len(games), redeal)
        for row, (rules, game) in enumerate(games):
            if rules != batch.rules:
                raise ValueError(f"position {row} has other rules than position 0")
            table = batch._tables[row]
            table.game = type(table.game).from_buffer(game)
        batch._start(seed)
        return batch

    def _allocate(self, rules: Rules, size: int, redeal: bool) -> None:
        self._rules, self._redeal = arguments.check_rules(rules), bool(redeal)
        self._size = size = arguments.count("size", size, 1, MOST_GAMES)
        table = CTable if rules.decks > 1 else COneDeckTable
        kinds: list[Any] = [
            CRules * 1,
            CKnowledge * 1,
            CPlan,
            table * size,
            c_int32 * size,  # seats or actions
            c_uint64 * -(-OBSERVATION_SIZE // 64) * size,
            c_float * rules.players * size,
            c_bool * size,
        ]
        self._core = core = Core(sum(map(sizeof, kinds)))
        self._c_rules, self._knowledge, self._plan, tables, numbers, seen, rewards, done = map(
            core.new, kinds
        )
        self._c_rules[0], self._tables = packing.c_rules(rules), tables
        self._numbers, self._seen = np.asarray(numbers), as_bytes(seen)
        self._rewards, self._done = np.asarray(rewards), np.asarray(done)
        self._rows, self._fields = as_bytes(tables), np.frombuffer(tables, table)
        self._to_move, self._nobody = self._fields["to_move"], np.full(size, NOBODY, np.int32)
        self._legal = self._rows[:, CTable.legal.offset : CTable.game.offset]
        self._observe = core.bind("observe", tables, size, numbers, seen)
        self._choose = core.bind("choose", tables, size, self._plan, numbers)
        self._step = core.bind("step", tables, size, numbers, self._redeal, rewards, done)

    def _start(self, seed: arguments.AnySeed, rules: Any = 0, knowledge: Any = 0) -> None:
        random = arguments.random_of(seed)
        self._core.call("start", self._tables, self._size, random, rules, knowledge)

    def __reduce__(self) -> tuple[Any, ...]:
        # As an array with named fields, which a later release can still read.
        return _restore, (self._rules, self._fields, self._redeal)

    def __repr__(self) -> str:
        return f"<Batch of {self._size} games for {self._rules.players} players>"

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
        self._start(seed, rules=self._c_rules)

    @property
    def to_move(self) -> NDArray[np.int32]:
        """The seat that decides next in each game, or -1 in one that is left finished."""
        return self._to_move.copy()

    @property
    def turns(self) -> NDArray[np.int32]:
        """How many turns have ended in each game."""
        return self._fields["game"]["turns"].copy()

    def observe(self, seats: ArrayLike | None = None, encoding: int = 1) -> NDArray[np.int8]:
        """What the seats to move know, or else one given seat, or one for each game."""
        if seats is None:
            seats = self._nobody
        else:
            seats = np.full(self._size, seats) if np.ndim(seats) == 0 else seats
            seats = self._check_one_per_game("seats", seats, self._rules.players)
        if size_of(encoding) != OBSERVATION_SIZE or self._rules.decks > 1:
            return self._encode("encode", np.arange(self._size), seats, encoding)
        self._numbers[:] = seats  # each number is then one bit, which is quicker
        self._observe()
        return _unpack(self._seen, OBSERVATION_SIZE).view(np.int8)

    def legal_mask(self) -> NDArray[np.bool_]:
        """Whether each action is legal, for the seats to move."""
        return _unpack(self._legal, len(ACTIONS)).view(np.bool_)

    def afterstates(self, actions: ArrayLike | None = None, encoding: int = 1) -> Afterstates:
        """What the mover would observe after each legal action, or after one given for each game.

        After a draw, the cards count in the sizes of the hand and the stock, but are not shown.
        """
        if actions is None:
            rows, chosen = np.divmod(np.flatnonzero(self.legal_mask()), len(ACTIONS))
        else:
            rows = np.flatnonzero(self._to_move != NOBODY)
            chosen = self._check_one_per_game("actions", actions, len(ACTIONS))[rows]
            if not (legal := self._legal[rows, chosen // 8] >> chosen % 8 & 1).all():
                raise _illegal(chosen[legal.argmin()], rows[legal.argmin()])
        seen = self._encode("afterstates", rows, chosen, encoding)
        return Afterstates(rows.astype(np.int32), chosen.astype(np.int32), seen)

    def _encode(
        self, entry_point: str, rows: NDArray[Any], numbers: NDArray[Any], encoding: int
    ) -> NDArray[np.int8]:
        """Observe copies of some games in the workspace, with a seat or an action for each."""
        work, size = local.workspace, size_of(encoding)
        seen = np.empty((len(rows), size), np.int8)
        for part, count in chunks(len(rows)):
            work.load_tables(self._rows.take(rows[part], axis=0))
            work.numbers[:count] = numbers[part]
            work.core.call(
                entry_point, work.c_tables, count, work.c_numbers, int(encoding), work.c_seen
            )
            seen[part] = work.seen[:count, :size]
        return seen

    def house_actions(self, policy: Policy = "careful") -> NDArray[np.int32]:
        """What a `Net`, or the house bot "random", "greedy" or "careful", would do in each game."""
        if not isinstance(policy, Net):
            self._plan.policy = house_policy(policy)
            self._choose()
            return self._numbers.copy()
        work = local.workspace
        plan = set_plan(work, policy)
        actions = np.empty(self._size, np.int32)
        for part, count in chunks(self._size):  # the games go to where the net is
            work.load_tables(self._rows[part])
            work.core.call("choose", work.c_tables, count, plan, work.c_numbers)
            actions[part] = work.numbers[:count]
        return actions

    def step(self, actions: ArrayLike) -> StepResult:
        """Make one move in every game, or raise `IllegalMove` and change none.

        A game that is left finished ignores its action.
        """
        self._numbers[:] = self._check_one_per_game("actions", actions, len(ACTIONS))
        if (game := self._step()) >= 0:
            raise _illegal(self._numbers[game], game)
        return StepResult(self._rewards.copy(), self._done.copy())

    def position(self, game: int) -> dict[str, Any]:
        """One game with every card shown, for `Game.from_position`."""
        table = self._tables[arguments.count("game", game, 0, self._size - 1)]
        return packing.position_of(table.game, self._rules)

    def _check_one_per_game(self, name: str, values: ArrayLike, limit: int) -> NDArray[np.int64]:
        array = np.asarray(values)
        if array.shape != (self._size,):
            raise ValueError(f"{name} must have the shape ({self._size},), not {array.shape}")
        if array.dtype.kind not in "iu":
            raise ValueError(f"{name} must be whole numbers, not {array.dtype}")
        if (unsigned := array.astype(np.uint64)).max() >= limit:  # a negative number becomes huge
            game = np.argmax(unsigned >= limit)
            raise ValueError(f"{name} must be 0 to {limit - 1}, but game {game} has {array[game]}")
        return unsigned.view(np.int64)


def _empty(rules: Rules, size: int, redeal: bool) -> Batch:
    batch = object.__new__(Batch)
    batch._allocate(rules, size, redeal)
    return batch


def _restore(rules: Rules, tables: NDArray[Any], redeal: bool) -> Batch:
    batch = _empty(rules, len(tables), redeal)
    batch._fields[:] = tables
    return batch


def _unpack(packed: NDArray[np.uint8], width: int) -> NDArray[np.uint8]:
    return np.unpackbits(packed, axis=1, count=width, bitorder="little")


def _illegal(action: int, game: int) -> IllegalMove:
    return IllegalMove(
        f"action {action} ({ACTIONS[action]}) is illegal in game {game}: choose from legal_mask()"
    )
