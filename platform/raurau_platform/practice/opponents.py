"""The house bots that a visitor can sit down with."""

from typing import NamedTuple

from raurau import Bot, Move, View
from raurau.house import BOTS, GreedyBot


class ForgetfulBot(GreedyBot):
    """Misses half of all calls, so that a beginner gets to catch, and is sometimes let off."""

    def should_call(self, view: View, move: Move) -> bool:
        return self.rng.random() < 0.5

    def should_catch(self, view: View) -> bool:
        return self.rng.random() < 0.5


class Level(NamedTuple):
    bot: type[Bot]
    name: str
    description: str


LEVELS = {
    "easy": Level(ForgetfulBot, "Greedy", "Sheds what it can, and often forgets to call “Rau”."),
    "medium": Level(BOTS["careful"], "Careful", "Keeps its Jacks and collects melds."),
    "hard": Level(BOTS["expert"], "Expert", "Counts the cards, and remembers what you took."),
}
