"""Simultaneous perturbation stochastic approximation, in the unit cube.

Each trial pushes every coordinate up or down by chance, and plays that point against its mirror
image. The point then moves towards the winners. So a trial costs the same for any number of
parameters. benchmarks/statistics/tune_recovery.py measures what it achieves.
"""

from collections.abc import Sequence
from random import Random
from statistics import fmean

Point = list[float]

# Both fall linearly from the first round to the last. Trials take large steps, since a bot's
# choice changes only when one move's value passes another's. A small step mostly changes nothing.
_REACH = 0.3, 0.12
_RATE = 2.5, 1.0
_LONGEST_STEP = 0.1
_SHARE_AVERAGED = 1 / 3
_LEAST_SHARE_PUSHED = 0.2


def push(rng: Random, point: Point, grains: Sequence[float], progress: float) -> Point:
    """A random offset for a trial.

    `grains` has each coordinate's distance from one whole number to the next, or 0 if it is not
    whole. A push is at least half of that, so that the two sides of a trial differ.
    """
    reach = _interpolate(_REACH, progress)
    offset = [rng.choice((-1, 1)) * max(reach, grain / 2) for grain in grains]
    resting = [n for n, grain in enumerate(grains) if _rests(rng, point[n], grain, progress)]
    if len(resting) == len(grains):
        resting.remove(rng.choice(resting))
    return [0 if n in resting else dx for n, dx in enumerate(offset)]


def _rests(rng: Random, x: float, grain: float, progress: float) -> bool:
    """Whether a trial leaves a coordinate alone.

    A switch that has settled at one end mostly rests after the first rounds. If it matters much,
    it would decide every trial that it is part of, and hide what the others do.
    """
    if grain / 2 <= _REACH[1]:
        return False
    return rng.random() > max(1 - 3 * progress, 2 * min(x, 1 - x) / grain, _LEAST_SHARE_PUSHED)


def sides(point: Point, offset: Point, grains: Sequence[float]) -> list[Point]:
    """A trial's two points. At the end of its range, a whole coordinate still gets two values."""
    margins = [grain / 2 if dx else 0 for dx, grain in zip(offset, grains, strict=True)]
    middle = [min(max(x, margin), 1 - margin) for x, margin in zip(point, margins, strict=True)]
    return [moved(middle, offset, sign) for sign in (1, -1)]


def moved(point: Point, offset: Point, sign: int = 1) -> Point:
    """The point plus or minus an offset, kept inside the unit cube."""
    return [min(max(x + sign * dx, 0.0), 1.0) for x, dx in zip(point, offset, strict=True)]


def step(
    point: Point,
    pushes: Sequence[Point],
    scores: Sequence[float],
    grains: Sequence[float],
    progress: float,
) -> Point:
    """The next point. A score is that of a trial's first side against its second."""
    rate, offset = _interpolate(_RATE, progress), []
    for column, grain in zip(zip(*pushes, strict=True), grains, strict=True):
        trials = zip(column, scores, strict=True)
        lead = fmean([s - 0.5 if dx > 0 else 0.5 - s for dx, s in trials if dx] or [0])
        longest = max(_LONGEST_STEP, grain)  # one clear round can change a whole number
        offset.append(min(max(rate * lead, -longest), longest))
    return moved(point, offset)


def settled(path: Sequence[Point]) -> Point:
    """The search's result: the mean of the last points, which is less noisy than the very last."""
    last = path[int(len(path) * (1 - _SHARE_AVERAGED)) :]
    return list(map(fmean, zip(*last, strict=True)))


def _interpolate(ends: tuple[float, float], progress: float) -> float:
    return ends[0] + (ends[1] - ends[0]) * progress
