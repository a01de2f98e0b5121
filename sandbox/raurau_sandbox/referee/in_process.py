"""A bot of any language in this process, with no sandbox and no clock: only for one's own."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Protocol

from raurau import Event, Game, View
from raurau.driver import Decision, Driver
from raurau.loader import load_class, seed_generators
from raurau_sandbox.isolation.base import SandboxOptions
from raurau_sandbox.referee.requests import module_settings
from raurau_sandbox.uploads.bundle import Bundle
from raurau_sandbox.uploads.reader import read_bot


class Driven(Protocol):
    """A Python bot's `Driver`, or a module's."""

    def start(self, view: View, seed: int) -> None: ...
    def decide(self, view: View) -> Decision: ...
    def finish(self, seat: int, history: Sequence[Event], places: Sequence[int]) -> None: ...


@contextmanager
def driving(
    bundle: Bundle, root: Path, seed: int, current_game: Callable[[], Game]
) -> Iterator[Driven]:
    """`root` is the folder that `bundle.unpacked()` gives."""
    if not bundle.is_module:
        seed_generators(seed)
        yield Driver(load_class(root, bundle.entry)())
        return
    from raurau.wasi.driver import ModuleDriver  # a Python bot needs no wasmtime

    settings = module_settings(bundle, SandboxOptions.memory_mb)
    with closing(ModuleDriver(root / bundle.entry.file, settings, seed, current_game)) as driver:
        yield driver


def decision_in(position: dict[str, Any], bot: str | Path) -> Decision:
    """What a bot does as the seat to move. The tests that a review saves call this."""
    game, bundle = Game.from_position(position), read_bot(str(bot))
    if game.to_move is None:
        raise ValueError("the game in this position is over")
    view = game.view(game.to_move)
    with bundle.unpacked() as root, driving(bundle, root, 0, lambda: game) as driver:
        driver.start(view, 0)
        return driver.decide(view)
