"""The games of a batch: native with one deck, and in the Python engine with several."""

from ctypes import c_bool, c_float, c_int32, c_uint64, sizeof
from typing import Any

import numpy as np
from numpy.typing import NDArray

from raurau.bot import score_of
from raurau.game import Game, seeded_shuffle
from raurau.house import BOTS
from raurau.position import write_position
from raurau.rules import Rules
from raurau.seeds import derive
from raurau.sim.actions import ACTIONS, action_of, legal_actions, move_of
from raurau.sim.arguments import POLICIES
from raurau.sim.native import CGame, Core, CRules, CTable, c_rules, state_of
from raurau.sim.observations import OBSERVATION_SIZE, legal_mask, observe


def rewards_of(game: Game) -> list[float]:
    """From 1 for the winner to -1 for the last. They add up to 0."""
    places = game.places()
    return [2 * score_of(places, seat) - 1 for seat in range(len(places))]


def _unpack(packed: NDArray[np.uint8], width: int) -> NDArray[np.uint8]:
    return np.unpackbits(packed, axis=1, count=width, bitorder="little")


class NativeTables:
    def __init__(self, rules: Rules, size: int) -> None:
        kinds: list[Any] = [
            CRules * 1,
            CTable * size,
            c_int32 * size,  # seats or actions
            c_uint64 * -(-OBSERVATION_SIZE // 64) * size,
            c_float * rules.players * size,
            c_bool * size,
        ]
        self._rules, self._core = rules, Core(sum(map(sizeof, kinds)))
        self._c_rules, tables, numbers, seen, rewards, done = map(self._core.new, kinds)
        self._c_rules[0], self._tables = c_rules(rules), tables
        self._numbers, self._seen = np.asarray(numbers), np.asarray(seen).view(np.uint8)
        self.rewards, self.done = np.asarray(rewards), np.asarray(done)
        rows = np.frombuffer(tables, np.uint8).reshape(size, -1)
        self._legal = rows[:, CTable.legal.offset :]
        # Calls are automatic, so nobody is ever asked to catch, and the seat on turn is to move.
        self._turns = np.ndarray(size, np.int32, tables, CGame.turn.offset, sizeof(CTable))
        bind = self._core.bind
        self._observe = bind("observe", tables, size, numbers, seen)
        self._step = bind("step", tables, size, numbers, rewards, done)
        self._choose = [
            bind("house_actions", tables, size, policy, numbers) for policy in range(len(POLICIES))
        ]

    def deal(self, key: bytes) -> None:
        seed = int.from_bytes(key[:8])
        self._core.call("deal", self._tables, len(self._tables), self._c_rules, seed)

    def to_move(self) -> NDArray[np.int32]:
        return self._turns.copy()

    def observe(self, seats: NDArray[Any]) -> NDArray[np.int8]:
        self._numbers[:] = seats
        self._observe()
        return _unpack(self._seen, OBSERVATION_SIZE).view(np.int8)

    def legal_mask(self) -> NDArray[np.bool_]:
        return _unpack(self._legal, len(ACTIONS)).view(np.bool_)

    def house_actions(self, policy: int) -> NDArray[np.int32]:
        self._choose[policy]()
        return self._numbers.copy()

    def step(self, actions: NDArray[Any]) -> int | None:
        """Set `rewards` and `done`, or change nothing and return a game whose action is illegal."""
        self._numbers[:] = actions
        illegal = self._step()
        return None if illegal < 0 else illegal

    def position(self, game: int) -> dict[str, Any]:
        return write_position(state_of(self._tables[game].game, self._rules, seeded_shuffle(0)))


class PythonTables:
    """The same calls as `NativeTables`."""

    def __init__(self, rules: Rules, size: int) -> None:
        self._rules, self._size = rules, size
        self._bots = [BOTS[policy]() for policy in POLICIES]
        self.rewards = np.zeros((size, rules.players), np.float32)
        self.done = np.zeros(size, np.bool_)

    def deal(self, key: bytes) -> None:
        self._keys = [derive(key, "row", row) for row in range(self._size)]
        self._games = [self._next_game(row) for row in range(self._size)]
        for bot in self._bots:
            bot.rng.seed(derive(key, "choices"))
        self._look()

    def _next_game(self, row: int) -> Game:
        self._keys[row] = derive(self._keys[row], "next")
        return Game(self._rules, self._keys[row])

    def _look(self) -> None:
        self._views = [game.view(game.to_move or 0) for game in self._games]

    def to_move(self) -> NDArray[np.int32]:
        return np.array([view.seat for view in self._views], np.int32)

    def observe(self, seats: NDArray[Any]) -> NDArray[np.int8]:
        rows = zip(self._games, self._views, seats.tolist(), strict=True)
        return np.array([observe(v if v.seat == seat else g.view(seat)) for g, v, seat in rows])

    def legal_mask(self) -> NDArray[np.bool_]:
        return np.array([legal_mask(view) for view in self._views])

    def house_actions(self, policy: int) -> NDArray[np.int32]:
        bot = self._bots[policy]
        return np.array([action_of(bot.choose(view), view) for view in self._views], np.int32)

    def step(self, actions: NDArray[Any]) -> int | None:
        chosen = list(zip(actions.tolist(), self._views, strict=True))
        for row, (action, view) in enumerate(chosen):
            if action not in legal_actions(view):
                return row
        for row, game in enumerate(self._games):
            game.apply(move_of(*chosen[row]))
            self.done[row] = game.is_over
            self.rewards[row] = rewards_of(game) if game.is_over else 0
            if game.is_over:
                self._games[row] = self._next_game(row)
        self._look()
        return None

    def position(self, game: int) -> dict[str, Any]:
        return self._games[game].position()
