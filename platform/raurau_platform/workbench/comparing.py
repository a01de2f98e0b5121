"""Plays a new bot against an old one, a round at a time, until the test has its answer."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from raurau_platform.stats.scores import Points, Score, points_by_deal
from raurau_platform.stats.sprt import GAMES_PER_ROUND, Conclusion, judge
from raurau_platform.workbench.bots import check_params
from raurau_platform.workbench.pool import playing
from raurau_platform.workbench.terminal import ProgressBar
from raurau_sandbox import MatchResult, MatchSpec, Sandbox, merge_blocks, plan_blocks


@dataclass(frozen=True)
class Comparison:
    conclusion: Conclusion
    score: Score
    forfeits: list[int]
    first_faults: tuple[MatchResult, int] | None
    """The first round with a fault, and how many games came before it."""


def run_comparison(sandbox: Sandbox, spec: MatchSpec, gain: float, cores: int) -> Comparison:
    """Rounds are judged in their order, so cores that play ahead cannot change the result."""
    check_params(sandbox, spec.entrants, spec.clock)
    tasks = ((part, block) for part in _rounds(spec) for block in plan_blocks(part))
    deals: list[Points] = []
    forfeits, first_faults = [0, 0], None
    with (
        ProgressBar("Games") as progress,
        playing(sandbox, tasks, cores, progress.advance) as blocks,
    ):
        for part in _rounds(spec):
            result = merge_blocks(part, islice(blocks, len(plan_blocks(part))))
            for player, causes in enumerate(result.forfeits()):
                forfeits[player] += causes.total()
            if any(forfeits) and not first_faults:
                first_faults = result, 2 * len(deals)
            deals += points_by_deal(result.replay.games, 0)
            score = Score.of(deals)
            if (conclusion := judge(score, gain)) != Conclusion.UNDECIDED:
                break
            progress.label = "So far {:+.0f} Elo ({:+.0f} to {:+.0f}). Games".format(*score.elo())
    return Comparison(conclusion, score, forfeits, first_faults)


def _rounds(spec: MatchSpec) -> Iterator[MatchSpec]:
    """Each round is a match of its own, so three faults bench a bot for that round only."""
    size = GAMES_PER_ROUND // 2
    for first in range(0, spec.deals, size):
        yield replace(spec, first_deal=first, deals=min(size, spec.deals - first))


def in_plain_words(comparison: Comparison, new: str, old: str, gain: float) -> tuple[str, str]:
    """The answer in a line, and what there is to add."""
    _, _, high = comparison.score.elo()
    match comparison.conclusion:
        case Conclusion.BETTER:
            return f"{new} is better than {old}.", "Luck alone seldom gives such a lead."
        case Conclusion.NOT_BETTER:
            more = f"A gain of {gain:g} Elo is unlikely. To look for a smaller one, lower --elo."
            return f"{new} is not better than {old}.", "It looks worse." if high < 0 else more
    return (
        f"It is undecided whether {new} is better than {old}.",
        "The games ran out first. To go on for longer, raise --max-games.",
    )
