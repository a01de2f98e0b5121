"""Plays a new bot against an old one, a round at a time, until the test has its answer."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from raurau_platform.stats.scores import MatchPoints, Score
from raurau_platform.stats.sprt import GAMES_PER_ROUND, Conclusion, judge
from raurau_platform.workbench.bots import check_params
from raurau_platform.workbench.pool import CtrlC, block_pool
from raurau_platform.workbench.terminal import ProgressBar
from raurau_sandbox import MatchResult, MatchSpec, Sandbox, play_matches


@dataclass(frozen=True)
class Comparison:
    conclusion: Conclusion
    score: Score
    forfeits: list[int]
    first_faults: MatchResult | None
    """The first round with a fault."""
    interrupted: bool


def run_comparison(sandbox: Sandbox, spec: MatchSpec, gain: float, cores: int) -> Comparison:
    """Play rounds until the test decides. They are judged in order, on any number of cores.

    Ctrl-C ends it undecided, with the rounds that have been judged.
    """
    check_params(sandbox, spec.entrants, spec.clock)
    rounds: list[MatchPoints] = []
    forfeits, first_faults = [0, 0], None
    with (
        ProgressBar("Games") as progress,
        CtrlC() as ctrl_c,
        block_pool(sandbox, cores, progress.advance, ctrl_c) as pool,
    ):
        for result in play_matches(_rounds(spec), pool):
            if ctrl_c.pressed:
                break
            for player, causes in enumerate(result.forfeits()):
                forfeits[player] += causes.total()
            if any(forfeits) and not first_faults:
                first_faults = result
            rounds.append(MatchPoints.of(result.replay.games, 0))
            score = Score.of_matches(rounds)
            if (conclusion := judge(score, gain)) != Conclusion.UNDECIDED:
                break
            progress.label = "So far {:+.0f} Elo ({:+.0f} to {:+.0f}). Games".format(*score.elo())
    if not rounds:
        raise KeyboardInterrupt
    return Comparison(conclusion, score, forfeits, first_faults, ctrl_c.pressed)


def _rounds(spec: MatchSpec) -> Iterator[MatchSpec]:
    """Split a match into rounds. Each is a match of its own, so benching lasts for one round."""
    size = GAMES_PER_ROUND // 2
    for first in range(0, spec.deals, size):
        yield replace(spec, first_deal=first, deals=min(size, spec.deals - first))


def describe_verdict(comparison: Comparison, new: str, old: str, gain: float) -> tuple[str, str]:
    """The verdict as a headline, and a sentence of explanation."""
    _, _, high = comparison.score.elo()
    match comparison.conclusion:
        case Conclusion.BETTER:
            return f"{new} is better than {old}.", "Luck alone seldom gives such a lead."
        case Conclusion.NOT_BETTER:
            more = f"A gain of {gain:g} Elo is unlikely. To look for a smaller one, lower --elo."
            return f"{new} is not better than {old}.", "It looks worse." if high < 0 else more
    why = "The games ran out first. To go on for longer, raise --max-games."
    if comparison.interrupted:
        why = "It was stopped before the answer was known."
    return f"It is undecided whether {new} is better than {old}.", why
