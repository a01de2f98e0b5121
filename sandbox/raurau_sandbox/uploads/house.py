"""The one list of house bots: the SDK's four, and the master, which no upload may import."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from raurau import Bot, house
from raurau.runtime.loader import EntryPoint
from raurau_sandbox.master import MASTER, master_files, new_master, why_master_cannot_run
from raurau_sandbox.uploads.bundle import Bundle


class HouseBot(NamedTuple):
    bundle: Callable[[], Bundle]
    """Its files, to play in a sandbox."""
    new: Callable[[], Bot]
    """An instance, to play in this process."""
    why_unavailable: Callable[[], str] = lambda: ""
    """Empty if it can run on this machine."""
    version: int = 1
    """Raise it when the bot's strength changes. Arenas then rate it anew."""
    cost: int = 1
    """How many times as long as a quick bot's its games take, roughly. Ladders allow for it."""


def _sdk_bundle(bot_class: type[Bot]) -> Bundle:
    source = f"from raurau.house import {bot_class.__name__}\n\nBOT = {bot_class.__name__}\n"
    return Bundle({"bot.py": source.encode()}, EntryPoint("bot.py", "BOT", "."))


def _master_bundle() -> Bundle:
    return Bundle(master_files(), EntryPoint("bot.py", "MasterBot", "."))


HOUSE_BOTS = {
    **{f"house:{n}": HouseBot(partial(_sdk_bundle, bot), bot) for n, bot in house.BOTS.items()},
    MASTER: HouseBot(_master_bundle, new_master, why_master_cannot_run, version=2, cost=4),
}
"""By name, weakest first."""


def house_entrants(house_bots: bool, house_master: bool) -> tuple[str, ...]:
    """The house bots that a tournament's two options let in."""
    return tuple(name for name in HOUSE_BOTS if (house_master if name == MASTER else house_bots))
