"""A sequential probability ratio test of "equal" against "better by so many Elo".

It is the generalised test that chess engine authors use: the mean of the paired deals is taken as
normal, with the variance that they show.
benchmarks/statistics/compare_errors.py measures its error rates.
"""

import math
from enum import StrEnum

from raurau_platform.stats.elo import expected_score
from raurau_platform.stats.scores import Score

GAIN = 20
MAX_GAMES = 10_000
GAMES_PER_ROUND = 100
# Stricter than the 5% and 10% that are promised, which leaves room for the approximations.
_FALSE_ALARMS = 0.04
_MISSES = 0.08


class Conclusion(StrEnum):
    BETTER = "better"
    NOT_BETTER = "not better"
    UNDECIDED = "undecided"


def judge(score: Score, gain: float = GAIN) -> Conclusion:
    """Decide whether the score so far shows a gain of `gain` Elo, none, or needs more games."""
    better = expected_score(gain)
    log_ratio = (better - 0.5) * (score.mean - (better + 0.5) / 2) / score.variance
    if log_ratio >= math.log((1 - _MISSES) / _FALSE_ALARMS):
        return Conclusion.BETTER
    if log_ratio <= math.log(_MISSES / (1 - _FALSE_ALARMS)):
        return Conclusion.NOT_BETTER
    return Conclusion.UNDECIDED
