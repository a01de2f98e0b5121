"""The players that `play` and `gym_env` take: a bot, a house bot's name, or a BOT's path."""

import os
import random
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Protocol

from raurau.bot import Bot
from raurau.errors import quote
from raurau.events import Event
from raurau.game import Game
from raurau.runtime.driver import Decision, Driver
from raurau.view import View

Opponent = Bot | str | os.PathLike[str]

# It knows the master and can read a BOT. It lies outside `raurau`, so that no upload can import it,
# and is looked up by name, since the SDK does not depend on it otherwise.
_NAMED_BOTS = "raurau_sandbox.referee.named_bots"


class BotDriver(Protocol):
    """Runs one bot through its games, wherever the bot is and whatever it is written in."""

    def start(self, view: View, seed: int) -> None: ...
    def decide(self, view: View) -> Decision: ...
    def finish(self, seat: int, history: Sequence[Event], places: Sequence[int]) -> None: ...
    def close(self) -> None: ...


def drivers_for(bots: Sequence[Opponent], current_game: Callable[[], Game]) -> list[BotDriver]:
    """A driver for each. A BOT is sent what it may see of the game that `current_game` gives."""
    objects = [id(bot) for bot in bots if isinstance(bot, Bot)]
    if len(set(objects)) != len(objects):
        raise ValueError("one bot object cannot sit on two seats: make one for each")
    callers = random.getstate()  # a new bot's generator is seeded from this one
    try:
        return [
            Driver(bot) if isinstance(bot, Bot) else _named(os.fspath(bot), current_game)
            for bot in bots
        ]
    finally:
        random.setstate(callers)


def _named(name: str, current_game: Callable[[], Game]) -> BotDriver:
    from raurau.house import BOTS  # a bot that only imports `play` need not load these

    if house_bot := BOTS.get(name.removeprefix("house:")):
        return Driver(house_bot())
    try:
        named_bots = import_module(_NAMED_BOTS)
    except ModuleNotFoundError:
        raise ValueError(
            f"in a sandbox, a bot's name must be one of {', '.join(BOTS)}, not {quote(name)}"
        ) from None
    driver: BotDriver = named_bots.driver_for(name, current_game)
    return driver
