"""Gathers the evidence on a bot's habits, some games at a time, and ranks them.

Evidence adds up, so its parts can come from several processes, or be stored between two jobs.
Importing this module loads wasmtime: call `require_reviewable` first.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import starmap
from typing import Any, NamedTuple

from raurau import GameRecord, Rules
from raurau_platform.review.estimates import Estimator
from raurau_platform.review.examples import Example, points
from raurau_platform.review.findings import Finding, Place, Review
from raurau_platform.review.habits import HABITS, advice_as_code, with_ranks
from raurau_platform.review.measuring import Changes
from raurau_platform.review.mistakes import Mistake, StudiedGame, find_mistakes
from raurau_platform.review.sums import Sums
from raurau_platform.stats.elo import Z_95

_EXAMPLES = 3
_FEW_GAMES = 20
_FEWEST_TO_DROP = 30  # cases of a habit, before it can be called harmless
_SMALLEST_FINDING, _ROUGH = 0.001, 0.1

PlayMended = Callable[[list[Mistake]], Changes]


@dataclass
class Tally:
    """The evidence on one habit."""

    count: int = 0
    estimated: Sums = field(default_factory=Sums)
    measured: Sums = field(default_factory=Sums)
    confirmed: Sums = field(default_factory=Sums)
    breaks_the_bot: bool = False
    examples: list[tuple[Place, Example]] = field(default_factory=list)

    @staticmethod
    def from_dict(data: dict[str, Any]) -> "Tally":
        sums = {name: Sums(**data[name]) for name in ("estimated", "measured", "confirmed")}
        examples = [(Place(*place), Example(**example)) for place, example in data["examples"]]
        return Tally(
            data["count"], breaks_the_bot=data["breaks_the_bot"], examples=examples, **sums
        )

    def add(self, other: "Tally") -> None:
        self.count += other.count
        self.estimated += other.estimated
        self.measured += other.measured
        self.confirmed += other.confirmed
        self.breaks_the_bot |= other.breaks_the_bot
        by_loss = sorted(self.examples + other.examples, key=lambda each: -each[1].loss)
        self.examples = by_loss[:_EXAMPLES]

    @property
    def is_harmless(self) -> bool:
        """Whether this bot does so well by the habit that no more time is spent on it."""
        if self.measured.mean > self.measured.error():  # a measurement outweighs an estimate
            return False
        return self.count >= _FEWEST_TO_DROP and self.estimated.mean < -2 * self.estimated.error()


class Questions(NamedTuple):
    """What the next games are to tell."""

    kinds: tuple[str, ...]
    is_early: bool = False
    """Whether there are only a few games so far, so that these may be all."""
    confirms: bool = False


@dataclass
class Evidence:
    games: int = 0
    decisions: int = 0
    tallies: dict[str, Tally] = field(default_factory=lambda: {kind: Tally() for kind in HABITS})

    @staticmethod
    def from_dict(data: dict[str, Any] | None) -> "Evidence":
        """Read what `asdict` has made. With None, there is no evidence yet."""
        if data is None:
            return Evidence()
        tallies = {kind: Tally.from_dict(each) for kind, each in data["tallies"].items()}
        return Evidence(data["games"], data["decisions"], tallies)

    def add(self, other: "Evidence") -> None:
        self.games += other.games
        self.decisions += other.decisions
        for kind, tally in other.tallies.items():
            self.tallies[kind].add(tally)

    def open_questions(self) -> Questions:
        kinds = tuple(kind for kind, tally in self.tallies.items() if not tally.is_harmless)
        return Questions(kinds, is_early=self.games < _FEW_GAMES)

    def to_confirm(self) -> Questions | None:
        """The first of many findings is likely to have been lucky, so it is measured again."""
        first = self.review(Rules()).findings[:1]
        if not (first and first[0].gain and first[0].gain.elo > 0):
            return None
        return Questions((first[0].kind,), confirms=True)

    def review(self, rules: Rules) -> Review:
        is_measured = any(each.measured.games for each in self.tallies.values())
        findings = [
            _finding(kind, tally, rules)
            for kind, tally in self.tallies.items()
            if _is_a_finding(tally)
        ]
        findings.sort(key=_rank)
        loss = sum(map(_loss_of, findings))
        per_decision = loss * self.games / (self.decisions or 1)
        figures = round(loss, 1), round(per_decision, 3)
        code = advice_as_code(each.kind for each in findings if each.is_advised)
        fullest = max((each.estimated for each in self.tallies.values()), key=lambda s: s.games)
        score = round(fullest.score / (fullest.games or 1), 3)
        return Review(self.games, self.decisions, score, *figures, is_measured, findings, code)


def study(
    played: Iterable[tuple[Place, GameRecord, int]],
    questions: Questions,
    play_mended: PlayMended | None = None,
) -> Evidence:
    """The evidence from some games, each with the bot's index among the players.

    With `play_mended`, the habits are measured too.
    """
    # A bot that was benched has made no move.
    games = [game for game in starmap(StudiedGame, played) if game.own_decisions]
    habits = [HABITS[kind] for kind in questions.kinds]
    mistakes = [mistake for game in games for mistake in find_mistakes(game, habits)]
    evidence = Evidence() if questions.confirms else _estimate(games, mistakes, questions)
    if play_mended:
        changes = play_mended(mistakes)
        for kind in questions.kinds:
            tally, changed = evidence.tallies[kind], changes.get(kind, {})
            if changed is None:
                tally.breaks_the_bot = True
                continue
            sums = Sums.of(
                (game, changed.get(game, 0)) for game in games if not game.record.forfeits
            )
            setattr(tally, "confirmed" if questions.confirms else "measured", sums)
    return evidence


def _estimate(games: Sequence[StudiedGame], found: list[Mistake], questions: Questions) -> Evidence:
    choices = (len(d.game.legal_moves()) > 1 for game in games for d in game.own_decisions)
    evidence = Evidence(len(games), sum(choices))
    general = Estimator(games, has_few_games=questions.is_early and len(games) < _FEW_GAMES)
    for kind in questions.kinds:
        mistakes = [each for each in found if each.habit.kind == kind]
        estimator = general.for_habit(mistakes)
        costs = [(each, estimator.cost(each)) for each in mistakes]
        by_game = defaultdict[StudiedGame, float](float)
        for mistake, cost in costs:
            by_game[mistake.studied] += cost
        noise = sum(estimator.noise(mistake) for mistake, _ in costs)
        evidence.tallies[kind] = Tally(
            len(costs),
            Sums.of(((game, by_game[game]) for game in games), noise),
            examples=estimator.examples(costs, _EXAMPLES if questions.is_early else 1),
        )
    return evidence


def _is_a_finding(tally: Tally) -> bool:
    """Whether the habit probably costs something."""
    if tally.measured.games and tally.measured.as_gain().is_shown:
        return True
    sums = tally.estimated
    if sums.games >= _FEW_GAMES:
        return sums.mean > max(sums.error(), _SMALLEST_FINDING)
    # A few games can only tell what was a mistake in them. Long ones get so few playouts that an
    # estimate can be huge by luck alone.
    noise = math.sqrt(sums.noise) / (sums.games or 1)
    return sums.mean > (3 * noise if noise > _ROUGH else _SMALLEST_FINDING)


def _finding(kind: str, tally: Tally, rules: Rules) -> Finding:
    measured, confirmed = (
        sums.as_gain() if sums.games and not tally.breaks_the_bot else None
        for sums in (tally.measured, tally.confirmed)
    )
    return Finding(
        kind=kind,
        words=with_ranks(HABITS[kind].words, rules),
        advice=with_ranks(HABITS[kind].advice, rules),
        code=advice_as_code([kind]),
        loss_per_game=points(tally.estimated.mean),
        margin=points(Z_95 * tally.estimated.error()),
        count=tally.count,
        games=tally.estimated.games,
        gain=measured,
        confirmed=confirmed,
        breaks_the_bot=tally.breaks_the_bot,
        examples=tally.examples,
    )


def _loss_of(finding: Finding) -> float:
    """The estimate, unless that has missed a habit which measuring found."""
    is_missed = finding.loss_per_game <= 0
    return finding.gain.points if finding.gain and is_missed else finding.loss_per_game


def _rank(finding: Finding) -> tuple[bool, float, float]:
    return not finding.gain, -finding.gain.elo if finding.gain else 0, -finding.loss_per_game
