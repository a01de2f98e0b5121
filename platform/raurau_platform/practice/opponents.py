"""The house bots that a visitor can sit down with."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from raurau import Bot, Move, View
from raurau.house import GreedyBot
from raurau_platform.core.errors import Refused
from raurau_sandbox import HOUSE_BOTS


class ForgetfulBot(GreedyBot):
    """Misses half of all calls, so that a beginner gets to catch, and is sometimes let off."""

    def should_call(self, view: View, move: Move) -> bool:
        return self.rng.random() < 0.5

    def should_catch(self, view: View) -> bool:
        return self.rng.random() < 0.5


def _house_bot(name: str) -> Bot:
    if reason := HOUSE_BOTS[name].why_unavailable():
        raise Refused(f"{reason} Choose another level.")
    return HOUSE_BOTS[name].new()


class Level(NamedTuple):
    bot: Callable[[], Bot]
    name: str
    description: str


LEVELS = {
    "easy": Level(ForgetfulBot, "Greedy", "Sheds what it can, and often forgets to call “Rau”."),
    "medium": Level(
        partial(_house_bot, "house:careful"), "Careful", "Keeps its Jacks and collects melds."
    ),
    "hard": Level(
        partial(_house_bot, "house:expert"),
        "Expert",
        "Counts the cards, and remembers what you took.",
    ),
    "master": Level(
        partial(_house_bot, "house:master"),
        "Master",
        "Taught itself. It waits, and then goes out in a rush.",
    ),
}
