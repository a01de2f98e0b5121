"""The one estimator of luck, for ladders, tournaments and the authors' commands.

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
    """From the score of each game of each deal. There are few kinds, however many deals."""
    counts = Counter[Deal]()
    for scores, count in Counter(deals).items():
        counts[Deal(len(scores), sum(scores))] += count
    return counts


def score_variance(deals: Mapping[Deal, int], players: int = 2, seats: int = 1) -> float:
    """The variance of the total score of a side that holds `seats` of the table's.

    It is the scatter of the deals round their mean, plus that of one deal of pure chance. That
    makes up for the deal that went into the mean, and keeps twins, who split every deal, from
    seeming known exactly.
    """
    games = sum(deal.games * count for deal, count in deals.items())
    mean = sum(deal.score * count for deal, count in deals.items()) / games
    scatter = sum(count * (deal.score - mean * deal.games) ** 2 for deal, count in deals.items())
    chance = seats * (players - seats) * (players + 1) / (12 * (players - 1) ** 2)
    return scatter + chance * games / sum(deals.values())
