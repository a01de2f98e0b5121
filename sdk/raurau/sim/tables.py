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

_MOST_WORDS = -(-max(len(ACTIONS), OBSERVATION_SIZE) // 64)


def rewards_of(game: Game) -> list[float]:
    """From 1 for the winner to -1 for the last. They add up to 0."""
    places = game.places()
    return [2 * score_of(places, seat) - 1 for seat in range(len(places))]


class NativeTables:
    def __init__(self, rules: Rules, size: int) -> None:
        self._rules, self._size = rules, size
        kinds: list[Any] = [
            CRules * 1,
            CTable * size,
            c_int32 * size,
            c_uint64 * (size * _MOST_WORDS),
            c_float * rules.players * size,
            c_bool * size,
        ]
        self._core = Core(sum(map(sizeof, kinds)))
        data = map(self._core.new, kinds)
        self._c_rules, self._tables, self._numbers, self._bits, self._rewards, self._done = data
        self._c_rules[0] = c_rules(rules)
        self._number_array = np.asarray(self._numbers)
        self.rewards, self.done = np.asarray(self._rewards), np.asarray(self._done)
        # Calls are automatic, so nobody is ever asked to catch, and the seat on turn is to move.
        self._turns = np.ndarray(size, np.int32, self._tables, CGame.turn.offset, sizeof(CTable))

    def _call(self, name: str, *arguments: Any) -> Any:
        return self._core.call(name, self._tables, self._size, *arguments)

    def _unpack_bits(self, width: int) -> NDArray[np.uint8]:
        packed = np.ndarray((self._size, -(-width // 64) * 8), np.uint8, self._bits)
        return np.unpackbits(packed, axis=1, count=width, bitorder="little")

    def deal(self, key: bytes) -> None:
        self._call("deal", self._c_rules, int.from_bytes(key[:8], signed=True))

    def to_move(self) -> NDArray[np.int32]:
        return self._turns.copy()

    def observe(self, seats: NDArray[Any]) -> NDArray[np.int8]:
        self._number_array[:] = seats
        self._call("observe", self._numbers, self._bits)
        return self._unpack_bits(OBSERVATION_SIZE).view(np.int8)

    def legal_mask(self) -> NDArray[np.bool_]:
        self._call("legal_mask", self._bits)
        return self._unpack_bits(len(ACTIONS)).view(np.bool_)

    def house_actions(self, policy: int) -> NDArray[np.int32]:
        self._call("house_actions", policy, self._numbers)
        return self._number_array.copy()

    def step(self, actions: NDArray[Any]) -> int | None:
        """Set `rewards` and `done`, or change nothing and return a game whose action is illegal."""
        self._number_array[:] = actions
        illegal: int = self._call("step", self._numbers, self._rewards, self._done)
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
