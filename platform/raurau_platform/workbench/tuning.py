"""Searches a bot's parameters by self-play, and then tests what it found on fresh deals."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from random import Random

from raurau import Param
from raurau.seeds import derive, make_key
from raurau_platform.stats import spsa
from raurau_platform.stats.scores import Score, points_by_deal
from raurau_platform.workbench.matches import PlayOptions
from raurau_platform.workbench.pool import PlayBlocks, referees
from raurau_platform.workbench.terminal import ProgressBar, notice
from raurau_platform.workbench.tuning_state import TuningState
from raurau_sandbox import Entrant, MatchResult, MatchSpec, Sandbox, merge_blocks, plan_blocks
from raurau_sandbox.referee.spec import DEALS_PER_BLOCK
from raurau_sandbox.uploads.params import with_values, write_values

Values = dict[str, float]

GAMES = 18_000
# A whole block from each seat, since a trial's values need sandboxes of their own.
GAMES_PER_TRIAL = 2 * DEALS_PER_BLOCK
_MOST_ROUNDS = 40
_SHARE_FOR_CONFIRMING = 1 / 6


@dataclass(frozen=True)
class Space:
    """Between parameters and the unit cube."""

    params: Mapping[str, Param[float]]

    def start(self) -> spsa.Point:
        return [(p.value - p.low) / (p.high - p.low) for p in self.params.values()]

    def least_pushes(self) -> list[float]:
        return [0.5 / (p.high - p.low) if p.is_whole else 0 for p in self.params.values()]

    def values(self, point: spsa.Point, dither: float = 0.5) -> Values:
        """A random `dither` rounds whole numbers up as often as their fraction says."""
        values: Values = {}
        for (name, param), share in zip(self.params.items(), point, strict=True):
            span = param.high - param.low
            exact, digits = param.low + share * span, 2 - math.floor(math.log10(span))
            value = math.floor(exact + dither) if param.is_whole else round(exact, digits) + 0.0
            values[name] = min(max(value, param.low), param.high)
        return values


@dataclass(frozen=True)
class Budget:
    """How the games are spent. A round's trials are played side by side, so more games use more
    cores, and the result does not depend on how many there are."""

    rounds: int
    trials: int
    confirmations: int

    @staticmethod
    def of(games: int) -> "Budget":
        matches = games // GAMES_PER_TRIAL
        searching = matches - max(1, round(matches * _SHARE_FOR_CONFIRMING))
        trials = math.ceil(searching / _MOST_ROUNDS)
        rounds = searching // trials
        return Budget(rounds, trials, matches - rounds * trials)

    @property
    def games(self) -> int:
        return (self.rounds * self.trials + self.confirmations) * GAMES_PER_TRIAL


@dataclass(frozen=True)
class Tuner:
    bot: Entrant
    space: Space
    terms: PlayOptions
    budget: Budget
    state: TuningState

    def run(self, sandbox: Sandbox, cores: int) -> tuple[Values, Score]:
        """The values found, and their score against those that the bot came with."""
        state, budget = self.state, self.budget
        done = len(state.path) * budget.trials * GAMES_PER_TRIAL + 2 * len(state.confirmed)
        with (
            ProgressBar("Tuning", budget.games - done) as progress,
            referees(sandbox, cores, progress.advance) as play,
        ):
            while len(state.path) < budget.rounds:
                progress.label = f"Round {len(state.path) + 1} of {budget.rounds}. Games"
                state.path.append(self._search_round(play))
                state.save()
            found = self.space.values(spsa.settled(state.path))
            progress.label = "Confirming on fresh deals. Games"
            left = budget.confirmations - len(state.confirmed) // DEALS_PER_BLOCK
            for result in self._duels(play, "confirm", len(state.confirmed), [[found, {}]] * left):
                state.confirmed += points_by_deal(result.replay.games, 0)
                state.save()
        return found, Score.of(state.confirmed)

    def _search_round(self, play: PlayBlocks) -> spsa.Point:
        space, number, trials = self.space, len(self.state.path), self.budget.trials
        point = self.state.path[-1] if number else space.start()
        rng = Random(derive(make_key(self.terms.seed), "pushes", number))
        progress = number / self.budget.rounds
        pushes = [spsa.push(rng, space.least_pushes(), progress) for _ in range(trials)]
        pairs = [
            [space.values(spsa.moved(point, push, sign), dither) for sign in (1, -1)]
            for push, dither in zip(pushes, iter(rng.random, None), strict=False)
        ]
        results = self._duels(play, "search", number * trials * DEALS_PER_BLOCK, pairs)
        return spsa.step(point, pushes, [each.replay.scores()[0] for each in results], progress)

    def _duels(
        self, play: PlayBlocks, purpose: str, first_deal: int, pairs: Sequence[list[Values]]
    ) -> Iterator[MatchResult]:
        terms, key = self.terms, derive(make_key(self.terms.seed), purpose)
        usual = MatchSpec(terms.rules, [self.bot] * 2, DEALS_PER_BLOCK, key, terms.clock)
        specs = [
            replace(usual, entrants=self._entrants(pair), first_deal=first_deal + n * usual.deals)
            for n, pair in enumerate(pairs)
        ]
        blocks = play((spec, block) for spec in specs for block in plan_blocks(spec))
        for spec in specs:
            result = merge_blocks(spec, islice(blocks, len(plan_blocks(spec))))
            self._count_forfeits(result)
            yield result

    def _entrants(self, pair: list[Values]) -> list[Entrant]:
        return [Entrant(write_values(each), with_values(self.bot.bundle, each)) for each in pair]

    def _count_forfeits(self, result: MatchResult) -> None:
        """Values that make the bot forfeit lose, and so the search leaves them behind."""
        for player, report in zip(result.replay.players, result.reports, strict=True):
            fault = next((r for game in report.games for r in game if r.fault), None)
            if fault and not self.state.forfeits:
                notice(f"\nWith {player.name or 'its own values'}, it forfeited a game:", "red")
                notice(fault.log.rstrip())
                break
        self.state.forfeits += sum(causes.total() for causes in result.forfeits())
