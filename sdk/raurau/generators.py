"""Lets bots in one process use the global generators as if each had a process of its own."""

import random
from collections.abc import Sequence
from contextlib import ExitStack
from importlib import import_module
from typing import Any

from raurau.bot import Bot
from raurau.loader import seed_generators


class GlobalGenerators(ExitStack):
    """Lends `random` and `numpy.random` to one player at a time, and leaves them as they were."""

    def __init__(self, bots: Sequence[Bot]) -> None:
        super().__init__()
        self._states: dict[int, tuple[Any, ...]] = {}
        self._holder: int | None = None
        self.callback(random.setstate, random.getstate())
        # House bots use only `Bot.rng`, so a bot that plays them need never hand over.
        users = [n for n, bot in enumerate(bots) if not bot.__module__.startswith("raurau.house.")]
        self._numpy_bits: dict[int, Any] = {}
        if users:
            self._numpy = numpy = import_module("numpy.random")  # a bot may import it in mid-game
            self.callback(numpy.set_state, numpy.get_state(legacy=False))
            self.callback(numpy.set_bit_generator, numpy.get_bit_generator())
            self._numpy_bits = {player: numpy.MT19937(0) for player in users}

    def seed(self, player: int, seed: int) -> None:
        if player in self._numpy_bits:
            self.lend_to(player)
            seed_generators(seed)

    def lend_to(self, player: int) -> None:
        if player == self._holder or player not in self._numpy_bits:
            return
        if self._holder is not None:
            self._states[self._holder] = random.getstate()
        if player in self._states:
            random.setstate(self._states[player])
        self._numpy.set_bit_generator(self._numpy_bits[player])  # far quicker than its states
        self._holder = player
