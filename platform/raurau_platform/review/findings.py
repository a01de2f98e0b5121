"""One bot's lost chances over many games, by kind."""

from dataclasses import dataclass, field
from typing import NamedTuple

from raurau import GameRecord
from raurau_platform.review.examples import Example, example_of, points
from raurau_platform.review.judgements import Judgement, Mistake, judge_game
from raurau_platform.review.kinds import Kind

_EXAMPLES = 3


class Place(NamedTuple):
    """Identifies a game: the caller's index of its replay, and its number in that, from 1."""

    replay: int
    game: int


@dataclass(frozen=True)
class Finding:
    """One kind of mistake. Losses are in points of winning chance, of which a game has 100."""

    kind: str
    words: str
    advice: str
    loss_per_game: float
    count: int
    examples: list[tuple[Place, Example]]


@dataclass(frozen=True)
class Review:
    games: int
    decisions: int
    loss_per_game: float
    loss_per_decision: float
    findings: list[Finding]
    """Costliest first."""
    waiting: float
    """The loss per game from shedding cards where the master would wait. It counts in the totals,
    but is not a finding, because a simple bot that copies only the waiting gets worse."""


@dataclass
class _Tally:
    loss: float = 0
    count: int = 0
    costliest: list[tuple[Place, Judgement, Mistake]] = field(default_factory=list)

    def add_example(self, place: Place, judgement: Judgement, mistake: Mistake) -> None:
        """Keep the costliest examples, at most one per game, since a game's tend to be alike."""
        by_loss = sorted(
            [*self.costliest, (place, judgement, mistake)], key=lambda each: each[2].loss
        )
        by_game = {each[0]: each for each in by_loss}
        self.costliest = sorted(by_game.values(), key=lambda each: -each[2].loss)[:_EXAMPLES]


class Reviewer:
    """Add a bot's games, and then ask for the review. It keeps only the costliest positions."""

    def __init__(self) -> None:
        self.games = self._decisions = 0
        self._tallies: dict[Kind, _Tally] = {}

    def add(self, place: Place, record: GameRecord, player: int) -> None:
        judgements = judge_game(record, [record.seating.index(player)])
        self.games += bool(judgements)  # it may have been benched
        for judgement in judgements:
            self._decisions += judgement.had_choice
            if mistake := judgement.mistake:
                tally = self._tallies.setdefault(mistake.kind, _Tally())
                tally.loss += mistake.loss
                tally.count += 1
                tally.add_example(place, judgement, mistake)

    def review(self) -> Review:
        tallies = sorted(self._tallies.items(), key=lambda item: -item[1].loss)
        loss = sum(tally.loss for _, tally in tallies)
        findings = {kind: self._finding(kind, tally) for kind, tally in tallies}
        waiting = findings.pop(Kind.DOES_NOT_WAIT, None)
        return Review(
            games=self.games,
            decisions=self._decisions,
            loss_per_game=points(loss / (self.games or 1)),
            loss_per_decision=round(100 * loss / (self._decisions or 1), 3),
            findings=list(findings.values()),
            waiting=waiting.loss_per_game if waiting else 0,
        )

    def _finding(self, kind: Kind, tally: _Tally) -> Finding:
        examples = [
            (place, example_of(judgement, mistake)) for place, judgement, mistake in tally.costliest
        ]
        first, loss = examples[0][1], points(tally.loss / self.games)
        return Finding(first.kind, first.words, kind.advice, loss, tally.count, examples)
