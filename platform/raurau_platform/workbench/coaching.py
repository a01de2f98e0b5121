"""`raurau review BOT`: plays a bot, and plays the same deals again with each habit mended.

The work is split into rounds of about 100 games, each of which one process does from start to end.
"""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from raurau import GameRecord, Replay
from raurau_platform.review.coach import Evidence, Questions, study
from raurau_platform.review.findings import Place, Review
from raurau_platform.review.measuring import play_mended
from raurau_platform.workbench.bots import check_params
from raurau_platform.workbench.matches import with_notes
from raurau_platform.workbench.pool import task_pool
from raurau_platform.workbench.terminal import ProgressBar
from raurau_sandbox import MatchResult, MatchSpec, Sandbox, play_matches
from raurau_sandbox.referee.block import play_blocks

_MOST_GAMES = 5000  # by default
_MEASURING_SECONDS, _CONFIRMING_SECONDS = 38, 17
_ROUND_GAMES = 100
_ROUND_CPU_SECONDS = 1  # of the bots, for a round's first playing. Slow bots get shorter rounds
# After so many deals, habits that have proved harmless are dropped.
_CHECKPOINTS = (2, 150)


class _Round(NamedTuple):
    spec: MatchSpec
    games: int
    questions: Questions


class _Outcome(NamedTuple):
    result: MatchResult
    evidence: Evidence


@dataclass(frozen=True)
class Coached:
    review: Review
    replay: Replay
    """The games as the bot played them, with nothing mended."""
    with_fault: MatchResult | None
    """The first round in which a bot forfeited."""


def coach(sandbox: Sandbox, spec: MatchSpec, games: int | None, cores: int) -> Coached:
    """Review entrant 0 over so many games, or over as many as take about a minute in all."""
    check_params(sandbox, spec.entrants, spec.clock)
    cores = min(cores, math.ceil((games or _MOST_GAMES) / _ROUND_GAMES))
    with (
        ProgressBar("Playing the games, and again with each habit mended") as progress,
        task_pool(sandbox, cores, progress.advance, _play_rounds) as pool,
    ):
        coaching = _Coaching(spec, pool, is_timed=games is None)
        coaching.measure(games or _MOST_GAMES)
        progress.label = "Confirming the first finding on fresh deals"
        coaching.confirm()
    replay = replace(coaching.first.replay, games=tuple(coaching.records))
    return Coached(coaching.evidence.review(spec.rules), replay, coaching.with_fault)


class _Coaching:
    first: MatchResult

    def __init__(
        self,
        spec: MatchSpec,
        pool: Callable[[Iterable[_Round]], Iterable[list[_Outcome]]],
        is_timed: bool,
    ) -> None:
        self._spec, self._pool, self._is_timed = spec, pool, is_timed
        self._players, self._round_deals = spec.rules.players, _CHECKPOINTS[0]
        self.evidence, self.records = Evidence(), list[GameRecord]()
        self.with_fault: MatchResult | None = None

    def measure(self, games: int) -> None:
        deadline = self._deadline(_MEASURING_SECONDS)
        for deals in (*_CHECKPOINTS, games):
            end, questions = min(deals * self._players, games), self.evidence.open_questions()
            for result in self._play(len(self.records), end, questions, deadline):
                self._keep(result)
            if not self.evidence.games:  # it has not made one move
                return

    def confirm(self) -> None:
        if questions := self.evidence.to_confirm():
            start = math.ceil(len(self.records) / self._players) * self._players
            deadline = self._deadline(_CONFIRMING_SECONDS)
            list(self._play(start, start + len(self.records), questions, deadline))

    def _deadline(self, seconds: float) -> float:
        return time.monotonic() + seconds if self._is_timed else math.inf

    def _play(
        self, start: int, end: int, questions: Questions, deadline: float
    ) -> Iterator[MatchResult]:
        """Play the match's games from index `start` to `end`, or until the deadline."""

        def rounds(size: int) -> Iterator[_Round]:
            for first in range(start, end, size * self._players):
                if time.monotonic() < deadline:
                    spec = replace(self._spec, deals=size, first_deal=first // self._players)
                    yield _Round(spec, end - first, questions)

        for [outcome] in self._pool(rounds(self._round_deals)):
            self.evidence.add(outcome.evidence)
            yield outcome.result

    def _keep(self, result: MatchResult) -> None:
        if not self.records:
            self.first = result
            a_game = sum(each.cpu_seconds for each in result.reports) / len(result.replay.games)
            games = min(_ROUND_GAMES, _ROUND_CPU_SECONDS / max(a_game, 0.001))
            self._round_deals = math.ceil(games / self._players)
        self.records += result.replay.games
        if not self.with_fault and any(result.forfeits()):
            self.with_fault = result


def _play_rounds(
    sandbox: Sandbox,
    rounds: Iterable[_Round],
    on_game: Callable[[], object],
    outcomes: list[list[_Outcome]],
) -> None:
    for spec, games, questions in rounds:
        [result] = play_matches(
            [spec], lambda tasks: map(with_notes, play_blocks(sandbox, tasks, on_game)), games
        )
        numbered = enumerate(result.replay.games, start=spec.first_deal * spec.rules.players + 1)
        played = [(Place(0, number), record, 0) for number, record in numbered]
        evidence = study(played, questions, partial(play_mended, sandbox, spec, on_game))
        outcomes.append([_Outcome(result, evidence)])
