"""Simultaneous perturbation stochastic approximation, in the unit cube.

Each trial pushes every coordinate up or down by chance, and plays that point against its mirror
image. The point then moves towards the winners. So a trial costs the same for any number of
parameters. benchmarks/tune_recovery.py measures what it achieves.
"""

from collections.abc import Sequence
from random import Random
from statistics import fmean

Point = list[float]

# Both fall in a line from the first round to the last. Trials reach far, since a bot's choices
# change only where one worth passes another, and a small push would mostly change nothing.
_REACH = 0.3, 0.12
_RATE = 2.5, 1.0
_LONGEST_STEP = 0.1
_SHARE_AVERAGED = 1 / 3


def push(rng: Random, least: Sequence[float], progress: float) -> Point:
    """A trial's offset. `least` is what each coordinate needs to make any difference."""
    return [rng.choice((-1, 1)) * max(_between(_REACH, progress), floor) for floor in least]


def moved(point: Point, offset: Point, sign: int = 1) -> Point:
    return [min(max(x + sign * dx, 0.0), 1.0) for x, dx in zip(point, offset, strict=True)]


def step(point: Point, pushes: Sequence[Point], scores: Sequence[float], progress: float) -> Point:
    """The next point. A score is that of `moved(point, push)` against its mirror image."""
    rate, offset = _between(_RATE, progress), []
    for column in zip(*pushes, strict=True):
        lead = fmean(s - 0.5 if dx > 0 else 0.5 - s for dx, s in zip(column, scores, strict=True))
        offset.append(min(max(rate * lead, -_LONGEST_STEP), _LONGEST_STEP))
    return moved(point, offset)


def settled(path: Sequence[Point]) -> Point:
    """The mean of the last points, which holds less luck than the very last."""
    last = path[int(len(path) * (1 - _SHARE_AVERAGED)) :]
    return list(map(fmean, zip(*last, strict=True)))


def _between(ends: tuple[float, float], progress: float) -> float:
    return ends[0] + (ends[1] - ends[0]) * progress
