"""The house bots. Play against them, read them, or extend them."""

from raurau.bot import Bot
from raurau.house.careful import CarefulBot
from raurau.house.expert import ExpertBot
from raurau.house.greedy import GreedyBot
from raurau.house.random import RandomBot

__all__ = ["BOTS", "CarefulBot", "ExpertBot", "GreedyBot", "RandomBot"]

BOTS: dict[str, type[Bot]] = {
    "random": RandomBot,
    "greedy": GreedyBot,
    "careful": CarefulBot,
    "expert": ExpertBot,
}
"""The bots by the name that follows `house:`, weakest first."""
