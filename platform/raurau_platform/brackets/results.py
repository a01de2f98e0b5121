"""What a tournament keeps of a match: how its deals went for the entry `first`, and forfeits."""

from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from raurau import Replay
from raurau_platform.stats.scores import points_by_deal

# The version of the archive format and the luck rule. A tournament keeps the one it began with.
VERSION = 3
DEAL_SCORES = (0, 0.5, 1, 1.5, 2)


class DealCounts(NamedTuple):
    scores: tuple[int, ...]
    """How many deals gave each of `DEAL_SCORES`, which are the games won of the deal's two."""
    forfeits: tuple[int, int] = (0, 0)
    """The games that `first` forfeited, and those that `second` did."""


def counts_of_replay(replay: Replay, player: int) -> DealCounts:
    scores = Counter(map(sum, points_by_deal(replay.games, player)))
    forfeits = Counter(game.seating[each.seat] for game in replay.games for each in game.forfeits)
    return DealCounts(
        tuple(scores[score] for score in DEAL_SCORES), (forfeits[player], forfeits[1 - player])
    )


@lru_cache(maxsize=8192)
def games_won(counts: DealCounts) -> float:
    return float(sum(score * n for score, n in zip(DEAL_SCORES, counts.scores, strict=True)))
