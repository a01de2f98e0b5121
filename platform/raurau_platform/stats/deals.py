"""Estimates the luck in a score, for ladders, tournaments and the authors' commands.

The games of one deal share their cards, and so their luck. The unit is therefore the deal.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple


class Deal(NamedTuple):
    """What one side scored in all the games of a deal. A seat's score in a game is from 0 to 1."""

    games: int
    score: float


def count_deals(deals: Iterable[tuple[float, ...]]) -> Counter[Deal]:
    """Count deals by their outcome, given the scores of each deal's games."""
    counts = Counter[Deal]()
    for scores, count in Counter(deals).items():
        counts[Deal(len(scores), sum(scores))] += count
    return counts


def score_variance(deals: Mapping[Deal, int], players: int = 2, seats: int = 1) -> float:
    """The variance of the total score of a side that holds `seats` of the table's seats.

    It is the scatter of the deals around their mean, plus the variance of one deal of pure chance.
    The extra deal corrects for estimating the mean. It also keeps two identical bots, which split
    every deal, from getting an interval of zero width.
    """
    games = sum(deal.games * count for deal, count in deals.items())
    mean = sum(deal.score * count for deal, count in deals.items()) / games
    scatter = sum(count * (deal.score - mean * deal.games) ** 2 for deal, count in deals.items())
    chance = seats * (players - seats) * (players + 1) / (12 * (players - 1) ** 2)
    return scatter + chance * games / sum(deals.values())


def breakdown_variance(matches: float, total: float, squares: float) -> float:
    """The variance of a sum of what forfeits did to each match, given its sum of squares.

    A bot that breaks down is benched for the rest of the match, so the unit is the match. The last
    term stands in for the scatter that one or two matches cannot show.
    """
    return max(squares - total**2 / matches, 0) + squares / matches**2
