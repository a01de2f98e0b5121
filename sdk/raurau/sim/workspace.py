"""Where a thread's native work is done. States and nets are plain data, and are copied in here."""

import threading
from collections.abc import Iterator
from ctypes import c_float, c_int8, c_int32, sizeof
from typing import Any

import numpy as np
from numpy.typing import NDArray

from raurau.sim.native import MOST_INPUTS, CGame, CNet, Core, CPlan, CRules, CSearch, CState, CTable
from raurau.sim.packing import c_knowledge
from raurau.view import View

MOST_WEIGHTS = 1 << 20
_ROWS_AT_ONCE = 128


def as_bytes(data: Any) -> NDArray[np.uint8]:
    """An array of structs or arrays in a core's memory, with a row of bytes for each."""
    return np.frombuffer(data, np.uint8).reshape(len(data), -1)


def chunks(count: int) -> Iterator[tuple[slice, int]]:
    """Split so many rows into parts that fit a workspace. Gives each part and its length."""
    for start in range(0, count, _ROWS_AT_ONCE):
        yield slice(start, start + _ROWS_AT_ONCE), min(count - start, _ROWS_AT_ONCE)


class NetSlot:
    """Room for one net. Its weights are copied again only when another net has been there."""

    def __init__(self, core: Core) -> None:
        self._net, weights = core.new(CNet), core.new(c_float * MOST_WEIGHTS)
        self._address, self._net.weights = core.address(self._net), core.address(weights)
        self._weights = np.asarray(weights)
        self._loaded: object = None

    def load(self, encoding: int, widths: list[int], weights: NDArray[np.float32]) -> int:
        """Return the net's address."""
        if weights is not self._loaded:
            self._loaded = None  # in case Ctrl-C comes between
            self._net.encoding, self._net.layers = encoding, len(widths) - 1
            self._net.widths[: len(widths)] = widths
            self._weights[: len(weights)] = weights
            self._loaded = weights
        return self._address


class Workspace:
    def __init__(self) -> None:
        self.core = core = Core(2 * 4 * MOST_WEIGHTS + (1 << 19))
        self.search, self.plan, self.rules = (
            core.new(CSearch),
            core.new(CPlan),
            core.new(CRules * 1),
        )
        self.player, self.judge = NetSlot(core), NetSlot(core)
        self._view: View | None = None
        self._make_rows()
        self._make_state()

    def _make_rows(self) -> None:
        """Room for a chunk of games, with a number, a value and an observation for each."""
        kinds: list[Any] = [CTable, c_int32, c_float, c_int8 * MOST_INPUTS]
        self.c_tables, self.c_numbers, self.c_values, self.c_seen = (
            self.core.new(kind * _ROWS_AT_ONCE) for kind in kinds
        )
        self._tables, self.seen = (
            as_bytes(self.c_tables).ravel(),
            as_bytes(self.c_seen).view(np.int8),
        )
        self.numbers, self.values = np.asarray(self.c_numbers), np.asarray(self.c_values)

    def _make_state(self) -> None:
        """The one game that a `State` works on. Memoryviews are the quickest way in and out."""
        core = self.core
        self.state = state = core.at(CState, core.call("state_address"))
        state.knowledge, state.plan = core.address(self.search), core.address(self.plan)
        memory = memoryview(state).cast("B")
        self.game = memory[: sizeof(CGame)]
        self.scores = memory[CState.scores.offset : CState.knowledge.offset].cast("d")
        self.legal = memory[CState.to_move.offset :].cast("i")  # to_move, action_count, actions
        self.list_actions, self._sample, self.step, self.play_out = (
            core.bind_bare(f"state_{name}") for name in ("list", "sample", "step", "play_out")
        )

    def load_tables(self, tables: NDArray[np.uint8]) -> None:
        """Copy a chunk of a batch's rows into `c_tables`."""
        self._tables[: tables.size] = tables.ravel()

    def load_view(self, view: View) -> None:
        """Put what a view knows into `search`, unless it is there already."""
        if view is not self._view:
            self._view = None
            self.search.knowledge = c_knowledge(view)
            self._view = view

    def sample(self, view: View, random: int) -> None:
        """Make `game` a sample of the view."""
        self.load_view(view)
        self.state.random = random
        self._sample()

    def observe_state(self, seat: int, encoding: int, size: int) -> NDArray[np.int8]:
        """What a seat observes of `game`."""
        self.c_tables[0].game, self.numbers[0] = self.state.game, seat
        self.core.call("encode", self.c_tables, 1, self.c_numbers, encoding, self.c_seen)
        return self.seen[0, :size].copy()


class _Local(threading.local):
    """Each thread has a workspace of its own, and so searches without the GIL."""

    def __init__(self) -> None:
        self.workspace = workspace = Workspace()
        self.stepping = workspace.game, workspace.legal, workspace.step  # in one quick look-up


local = _Local()
