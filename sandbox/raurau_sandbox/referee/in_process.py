"""Runs a bot in this process, with no sandbox and no clock. Use it only for one's own bots."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from raurau import Game
from raurau.runtime.driver import Decision, Driver
from raurau.runtime.loader import load_class, seed_generators
from raurau.runtime.opponents import BotDriver
from raurau_sandbox.isolation.base import SandboxOptions
from raurau_sandbox.referee.requests import module_settings
from raurau_sandbox.uploads.bundle import Bundle
from raurau_sandbox.uploads.reader import read_bot


@contextmanager
def loaded_bot(
    bundle: Bundle, root: Path, seed: int, current_game: Callable[[], Game]
) -> Iterator[BotDriver]:
    """Load a bot and yield its driver. `root` is the folder from `bundle.unpacked()`."""
    if not bundle.is_module:
        seed_generators(seed)
        yield Driver(load_class(root, bundle.entry)())
        return
    from raurau.runtime.wasi.driver import ModuleDriver  # a Python bot needs no wasmtime

    settings = module_settings(bundle, SandboxOptions.memory_mb)
    with closing(ModuleDriver(root / bundle.entry.file, settings, seed, current_game)) as driver:
        yield driver


def decision_in(position: dict[str, Any], bot: str | Path) -> Decision:
    """Ask a bot for its decision in a position. Tests saved by `raurau review` call this."""
    game, bundle = Game.from_position(position), read_bot(str(bot))
    if game.to_move is None:
        raise ValueError("the game in this position is over")
    view = game.view(game.to_move)
    with bundle.unpacked() as root, loaded_bot(bundle, root, 0, lambda: game) as driver:
        driver.start(view, 0)
        return driver.decide(view)
