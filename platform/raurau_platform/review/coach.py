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
from raurau_platform.review.findings import Finding, Gain, Place, Review
from raurau_platform.review.habits import HABITS, advice_as_code, with_ranks
from raurau_platform.review.measuring import Changes
from raurau_platform.review.mistakes import Mistake, StudiedGame, find_mistakes
from raurau_platform.review.sums import Sums
from raurau_platform.stats.elo import Z_95

_EXAMPLES = 3
_FEW_GAMES = 20
_FEWEST_TO_DROP = 30  # cases of a habit, before it can be called harmless
_SMALLEST_FINDING = 0.001  # of a game's winning chance
_MUCH_NOISE = 0.1  # in an estimate, from its playouts alone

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
    def gain(self) -> Gain | None:
        return self.measured.as_gain() if self.measured.games and not self.breaks_the_bot else None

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
        for kind, tally in self._costly_habits()[:1]:
            if tally.gain and tally.gain.elo > 0:
                return Questions((kind,), confirms=True)
        return None

    def review(self, rules: Rules) -> Review:
        is_measured = any(each.measured.games for each in self.tallies.values())
        fullest = max((each.estimated for each in self.tallies.values()), key=lambda s: s.games)
        # Each mistake is costed as if it were the only one, so many can add up to more than
        # there was left to win.
        ceiling = points(fullest.most_to_gain)
        findings = [_finding(kind, tally, rules, ceiling) for kind, tally in self._costly_habits()]
        loss = min(sum(map(_loss_of, findings)), ceiling)
        return Review(
            games=self.games,
            decisions=self.decisions,
            score=round(fullest.score / (fullest.games or 1), 3),
            loss_per_game=round(loss, 1),
            loss_per_decision=round(loss * self.games / (self.decisions or 1), 3),
            is_measured=is_measured,
            findings=findings,
            code=advice_as_code(each.kind for each in findings if each.is_advised),
        )

    def _costly_habits(self) -> list[tuple[str, Tally]]:
        """Those that are findings, in the order of the review."""
        found = [(kind, tally) for kind, tally in self.tallies.items() if _is_a_finding(tally)]
        return sorted(found, key=lambda each: _rank(each[1]))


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
    if not tally.examples and sums.mean <= Z_95 * sums.error():  # nothing to show, and may be luck
        return False
    if sums.games >= _FEW_GAMES:
        return sums.mean > max(sums.error(), _SMALLEST_FINDING)
    # A few games can only tell what was a mistake in them. Long ones get so few playouts that an
    # estimate can be huge by luck alone.
    noise = math.sqrt(sums.noise) / (sums.games or 1)
    return sums.mean > (3 * noise if noise > _MUCH_NOISE else _SMALLEST_FINDING)


def _finding(kind: str, tally: Tally, rules: Rules, ceiling: float) -> Finding:
    """No estimate is above `ceiling`, in points."""
    is_confirmed = tally.confirmed.games and not tally.breaks_the_bot
    return Finding(
        kind=kind,
        words=with_ranks(HABITS[kind].words, rules),
        advice=with_ranks(HABITS[kind].advice, rules),
        code=advice_as_code([kind]),
        loss_per_game=min(points(tally.estimated.mean), ceiling),
        margin=min(points(Z_95 * tally.estimated.error()), ceiling),
        count=tally.count,
        games=tally.estimated.games,
        gain=tally.gain,
        confirmed=tally.confirmed.as_gain() if is_confirmed else None,
        breaks_the_bot=tally.breaks_the_bot,
        examples=tally.examples,
    )


def _loss_of(finding: Finding) -> float:
    """The estimate, unless that has missed a habit which measuring found."""
    is_missed = finding.loss_per_game <= 0
    return finding.gain.points if finding.gain and is_missed else finding.loss_per_game


def _rank(tally: Tally) -> tuple[bool, float, float]:
    return not tally.gain, -tally.gain.elo if tally.gain else 0, -tally.estimated.mean
