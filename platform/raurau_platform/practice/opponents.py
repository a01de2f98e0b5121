"""The house bots that a visitor can sit down with."""

from collections.abc import Callable
from typing import NamedTuple

from raurau import Bot, Move, View
from raurau.house import BOTS, GreedyBot
from raurau_platform.core.errors import Refused
from raurau_sandbox.master import why_master_cannot_run


class ForgetfulBot(GreedyBot):
    """Misses half of all calls, so that a beginner gets to catch, and is sometimes let off."""

    def should_call(self, view: View, move: Move) -> bool:
        return self.rng.random() < 0.5

    def should_catch(self, view: View) -> bool:
        return self.rng.random() < 0.5


def master_bot() -> Bot:
    if reason := why_master_cannot_run():
        raise Refused(f"{reason} Choose another level.")
    from raurau_sandbox.master.bot.bot import MasterBot

    return MasterBot()


class Level(NamedTuple):
    bot: Callable[[], Bot]
    name: str
    description: str


LEVELS = {
    "easy": Level(ForgetfulBot, "Greedy", "Sheds what it can, and often forgets to call “Rau”."),
    "medium": Level(BOTS["careful"], "Careful", "Keeps its Jacks and collects melds."),
    "hard": Level(BOTS["expert"], "Expert", "Counts the cards, and remembers what you took."),
    "master": Level(master_bot, "Master", "Taught itself. It waits, and then goes out in a rush."),
}
