"""Where things go in the rating charts. Positions are percentages, so a chart fits any width."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, groupby

from raurau_platform.ladders.models import RatingPoint, Standing

# A new version's interval can be 2,000 Elo wide. Beside narrower ones, it is cut off.
_MOST_MARGIN = 60
_LEAST_MARGIN = 10
_MOST_TICKS = 5
_ROOM_FOR_A_LABEL = 7


@dataclass(frozen=True)
class Scale:
    low: float
    high: float

    @staticmethod
    def of(ratings: Sequence[Standing | RatingPoint]) -> "Scale":
        margin = max(min((r.high - r.elo for r in ratings), default=0), _MOST_MARGIN)
        lows = (max(rating.low, rating.elo - margin) for rating in ratings)
        highs = (min(rating.high, rating.elo + margin) for rating in ratings)
        return Scale(min(lows, default=0) - _LEAST_MARGIN, max(highs, default=0) + _LEAST_MARGIN)

    @staticmethod
    def of_field(best_first: Sequence[Standing]) -> "Scale":
        """Stragglers such as house:random fall off the scale, or they would squeeze the rest."""
        for kept in range(max(len(best_first) * 2 // 3, 2), len(best_first)):
            best, last, straggler = (best_first[n].elo for n in (0, kept - 1, kept))
            if last - straggler > max(best - last, 2 * _MOST_MARGIN):
                return Scale.of(best_first[:kept])
        return Scale.of(best_first)

    def at(self, elo: float) -> float:
        return round(100 * min(max((elo - self.low) / (self.high - self.low), 0), 1), 2)

    @property
    def ticks(self) -> list[int]:
        steps = (digit * 10**power for power in count(1) for digit in (1, 2, 5))
        step = next(step for step in steps if step * _MOST_TICKS >= self.high - self.low)
        return list(range(-int(-self.low // step) * step, int(self.high) + 1, step))


@dataclass(frozen=True)
class Stretch:
    """One version's part of a chart. `line` and `band` are SVG point lists."""

    version: int
    start: float
    labelled: bool
    line: str
    band: str


@dataclass(frozen=True)
class RatingChart:
    points: Sequence[RatingPoint]
    scale: Scale
    stretches: list[Stretch]


def rating_chart(points: Sequence[RatingPoint]) -> RatingChart:
    """Points are evenly spaced: on a time axis, idle days would squeeze out the busy minutes."""
    scale = Scale.of(points)
    runs = [list(run) for _, run in groupby(points, key=lambda point: point.version_id)]
    # A stretch needs two points to have a width.
    runs = [run * 2 if len(run) == 1 else run for run in runs]
    step = 100 / max(sum(len(run) - 1 for run in runs), 1)
    stretches, start = [], 0.0
    for run in runs:
        xs = [start + step * n for n in range(len(run))]
        line, lows, highs = (
            [f"{x:.2f},{100 - scale.at(getattr(p, end)):.2f}" for x, p in zip(xs, run, strict=True)]
            for end in ("elo", "low", "high")
        )
        roomy = xs[-1] - start >= _ROOM_FOR_A_LABEL
        band = " ".join(highs + lows[::-1])
        stretches.append(
            Stretch(run[0].version.number, round(start, 2), roomy, " ".join(line), band)
        )
        start = xs[-1]
    return RatingChart(points, scale, stretches)
