"""From the standings to points, by a scheme that the teacher chooses."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from raurau_platform.core.errors import Refused
from raurau_platform.core.names import name_key, shortened
from raurau_platform.grading.grades import GradeStatus

MAX_POINTS, MAX_YARDSTICKS = 100_000, 20
BEST = "best"
_YARDSTICK = re.compile(r"\s*(.{1,200}?)\s*=\s*(\d{1,9}(?:[.,]\d+)?)\s*")
_PERCENT = re.compile(r"(\d{1,3}(?:[.,]\d+)?) ?%")

# A line of the grades, with the columns of docs/tournaments.md.
Line = Mapping[str, Any]


@dataclass(frozen=True)
class Scheme:
    """Where `no_bot` or `disqualified` is None, those students' cells are left as they are."""

    points: float
    """The most that anyone gets."""
    yardsticks: Sequence[str] = ()
    """Such as "house:greedy=6", "50%=5" or "best=10"."""
    benefit_of_doubt: bool = False
    no_bot: float | None = None
    disqualified: float | None = None
    step: float = 0.01
    """Points are rounded to a multiple of this."""

    def __post_init__(self) -> None:
        if not 0 < self.points <= MAX_POINTS:
            raise Refused(f"The points must be above 0, and at most {MAX_POINTS:,}.")
        if not 0.01 <= self.step <= self.points:
            raise Refused(f"Points are rounded to a step from 0.01 to {self.points:g}.")
        if len(self.yardsticks) > MAX_YARDSTICKS:
            raise Refused(f"A scheme has at most {MAX_YARDSTICKS} yardsticks.")
        for given in (self.no_bot, self.disqualified):
            if given is not None and not 0 <= given <= self.points:
                raise Refused(f"A student gets from 0 to {self.points:g} points, not {given:g}.")


class Anchor(NamedTuple):
    """A result, from 0 to 1, and the points that it is worth."""

    result: float
    points: float
    label: str


class Scale:
    """A scheme applied to one tournament. Between two anchors, points rise in a straight line."""

    def __init__(self, scheme: Scheme, lines: Sequence[Line]) -> None:
        self.scheme = scheme
        by_entry = {line["entry"]: line for line in lines if is_ranked(line)}
        self._ranked = sorted(by_entry.values(), key=lambda line: line["rank"])
        self.measure, self._results = _results(self._ranked)
        self.anchors = self._with_ends(sorted(map(self._anchor, scheme.yardsticks)))
        self._counted = self._in_doubt() if scheme.benefit_of_doubt else self._results

    @property
    def description(self) -> str:
        """The scheme in words."""
        named = (
            f"{a.label}{'' if '%' in a.label else f' ({a.result:.1%})'} is {a.points:g}"
            for a in self.anchors
        )
        doubt = " Each student counts as the best rank that luck does not rule out."
        return (
            f"Points go by the share of {self.measure}: {', '.join(named)}, with straight lines "
            f"between.{doubt * self.scheme.benefit_of_doubt}"
        )

    def result_of(self, line: Line) -> float | None:
        return self._results[line["entry"]] if is_ranked(line) else None

    def points_of(self, line: Line) -> float | None:
        if is_ranked(line):
            results, points, _ = zip(*self.anchors, strict=True)
            exact = float(np.interp(self._counted[line["entry"]], results, points))
            steps = math.floor(exact / self.scheme.step + 0.5 + 1e-9)  # a half is rounded up
            return round(min(steps * self.scheme.step, self.scheme.points), 2)
        if line["status"] == GradeStatus.DISQUALIFIED:
            return self.scheme.disqualified
        return None if line["status"] == GradeStatus.ENTERED else self.scheme.no_bot

    def _in_doubt(self) -> dict[int, float]:
        """Each entry counts as the one at its `best_rank`, and never as less than one below it."""
        best_first = sorted(self._results.values(), reverse=True)
        counted, floor = {}, 0.0
        for line in reversed(self._ranked):
            at_best = best_first[min(line["best_rank"] or line["rank"], len(best_first)) - 1]
            floor = counted[line["entry"]] = max(floor, at_best, self._results[line["entry"]])
        return counted

    def _anchor(self, text: str) -> Anchor:
        if not (match := _YARDSTICK.fullmatch(text[:300])):
            raise Refused(f"Write a yardstick as house:greedy=6, not as “{shortened(text, 60)}”.")
        label, points = shortened(match[1], 60), float(match[2].replace(",", "."))
        if points > self.scheme.points:
            raise Refused(f"{label} is worth more than the maximum points, {self.scheme.points:g}.")
        return Anchor(self._result_called(match[1]), points, label)

    def _result_called(self, name: str) -> float:
        if (percent := _PERCENT.fullmatch(name)) and float(percent[1].replace(",", ".")) <= 100:
            return float(percent[1].replace(",", ".")) / 100
        if name_key(name) == BEST:
            students = [line for line in self._ranked if not is_house(line)]
            return max((self._results[line["entry"]] for line in students), default=1)
        found = [line for line in self._ranked if name_key(yardstick_name(line)) == name_key(name)]
        if len(found) != 1:
            known = [*(yardstick_name(line) for line in self._ranked if is_house(line)), BEST]
            raise Refused(
                f"“{shortened(name, 60)}” did not play in this tournament. A yardstick is "
                f"{', '.join(known)}, or a result such as 50%."
            )
        return self._results[found[0]["entry"]]

    def _with_ends(self, anchors: list[Anchor]) -> list[Anchor]:
        for low, high in pairwise(anchors):
            if low.points > high.points or (
                low.result == high.result and low.points != high.points
            ):
                raise Refused(
                    f"{low.label} scored {low.result:.1%} and {high.label} {high.result:.1%}, "
                    f"which rules out {low.points:g} and {high.points:g} points for them. "
                    "A better result cannot be worth less, and equal ones are worth the same."
                )
        if not anchors or anchors[0].result > 0:
            anchors.insert(0, Anchor(0, 0, "0%"))
        if anchors[-1].result < 1:
            anchors.append(Anchor(1, self.scheme.points, "100%"))
        return anchors


def is_ranked(line: Line) -> bool:
    return line["status"] == GradeStatus.PLAYED and bool(line.get("rank"))


def is_house(line: Line) -> bool:
    return not line.get("name") and yardstick_name(line).startswith("house:")


def yardstick_name(line: Line) -> str:
    """A bot's name. On the site, house:greedy is the bot greedy of the owner house."""
    bot = str(line.get("bot") or "")
    if line.get("owner") == "house":
        return f"house:{bot.removeprefix('house:')}"
    return f"{line['owner']}/{bot}" if line.get("owner") else bot


def _results(ranked: list[Line]) -> tuple[str, dict[int, float]]:
    """What the format ranks by, and each entry's share of it.

    Outside a round robin the strong meet the strong, so their share of games won says little.
    """
    if any(line.get("reached") for line in ranked):
        rounds = max(max(line["reached"] for line in ranked) - 1, 1)
        return "rounds won", {line["entry"]: (line["reached"] - 1) / rounds for line in ranked}
    if any(line.get("buchholz") is not None for line in ranked):
        rounds = max(line["wins"] + line["ties"] + line["losses"] for line in ranked) or 1
        return "match points", {line["entry"]: line["points"] / rounds for line in ranked}
    return "games won", {line["entry"]: line["games_won"] / (line["games"] or 1) for line in ranked}
