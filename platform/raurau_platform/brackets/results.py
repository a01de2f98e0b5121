"""What a tournament keeps of a match: how its deals went for the entry `first`."""

from collections import Counter
from functools import lru_cache

from raurau import Replay
from raurau_platform.stats.scores import points_by_deal

# Of the archive and of the rule for luck. A tournament keeps the version that it began with.
VERSION = 2
DEAL_SCORES = (0, 0.5, 1, 1.5, 2)

DealCounts = tuple[int, ...]
"""How many deals gave each of `DEAL_SCORES`, which are the games won of the deal's two."""


def counts_of_replay(replay: Replay, player: int) -> DealCounts:
    scores = Counter(map(sum, points_by_deal(replay.games, player)))
    return tuple(scores[score] for score in DEAL_SCORES)


@lru_cache(maxsize=8192)
def games_won(counts: DealCounts) -> float:
    return float(sum(score * count for score, count in zip(DEAL_SCORES, counts, strict=True)))
