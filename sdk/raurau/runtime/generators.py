"""Lets bots in one process use the global generators as if each had a process of its own."""

import random
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from typing import Any, Self

from raurau.runtime.driver import Driver
from raurau.runtime.loader import seed_generators


@cache
def _numpy_random() -> Any:
    return import_module("numpy.random")


class GlobalGenerators:
    """Gives each player its own state of `random` and `numpy.random`, within a `with` block.

    The caller's states are put back at its end, and the players' go on in the next such block.
    """

    def __init__(self, drivers: Sequence[object]) -> None:
        self._states: dict[int, tuple[Any, ...]] = {}
        self._holder: int | None = None
        # The SDK's house bots use only `Bot.rng`, so no state has to be swapped for them.
        self._numpy_bits = {
            player: _numpy_random().MT19937(0)  # a bot may import NumPy in mid-game
            for player, driver in enumerate(drivers)
            if isinstance(driver, Driver) and not driver.bot.__module__.startswith("raurau.house.")
        }

    def __enter__(self) -> Self:
        self._callers = random.getstate()
        if self._numpy_bits:
            numpy = _numpy_random()
            self._callers_numpy = numpy.get_bit_generator(), numpy.get_state(legacy=False)
        return self

    def __exit__(self, *_: object) -> None:
        if self._holder is not None:
            self._states[self._holder], self._holder = random.getstate(), None
            bits, state = self._callers_numpy
            _numpy_random().set_bit_generator(bits)
            _numpy_random().set_state(state)
        random.setstate(self._callers)

    def seed(self, player: int, seed: int) -> None:
        if player in self._numpy_bits:
            self.lend_to(player)
            seed_generators(seed)

    def lend_to(self, player: int) -> None:
        """Switch the global generators to this player's state."""
        if player == self._holder or player not in self._numpy_bits:
            return
        if self._holder is not None:
            self._states[self._holder] = random.getstate()
        if player in self._states:
            random.setstate(self._states[player])
        _numpy_random().set_bit_generator(self._numpy_bits[player])  # far quicker than set_state
        self._holder = player
