"""Searches a bot's parameters by self-play, and then tests what it found on fresh deals."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random

from raurau import Param
from raurau.seeds import derive, make_key
from raurau_platform.stats import spsa
from raurau_platform.stats.scores import Score, points_by_deal
from raurau_platform.workbench.matches import PlayOptions
from raurau_platform.workbench.pool import block_pool
from raurau_platform.workbench.terminal import ProgressBar, notice
from raurau_platform.workbench.tuning_state import TuningState
from raurau_sandbox import Entrant, MatchResult, MatchSpec, Sandbox, play_matches
from raurau_sandbox.referee.block import BlockRunner
from raurau_sandbox.referee.spec import DEALS_PER_BLOCK
from raurau_sandbox.uploads.params import with_values, write_values

Values = dict[str, float]

GAMES = 18_000
# A trial is one block from each seat, since new values need new sandboxes anyway.
GAMES_PER_TRIAL = 2 * DEALS_PER_BLOCK
_MAX_ROUNDS = 40
_SHARE_FOR_CONFIRMING = 1 / 6


@dataclass(frozen=True)
class Space:
    """Converts between parameter values and points in the unit cube, where SPSA searches."""

    params: Mapping[str, Param[float]]

    def start(self) -> spsa.Point:
        return [(p.value - p.low) / (p.high - p.low) for p in self.params.values()]

    def grains(self) -> list[float]:
        """For each parameter, the distance from one whole number to the next, or else 0."""
        return [1 / (p.high - p.low) if p.is_whole else 0 for p in self.params.values()]

    def values(self, point: spsa.Point, dither: float = 0.5) -> Values:
        """The values at a point. A random `dither` rounds 2.3 up to 3 in 30% of the calls."""
        values: Values = {}
        for (name, param), share in zip(self.params.items(), point, strict=True):
            span = param.high - param.low
            exact, digits = param.low + share * span, 2 - math.floor(math.log10(span))
            value = math.floor(exact + dither) if param.is_whole else round(exact, digits) + 0.0
            values[name] = min(max(value, param.low), param.high)
        return values


@dataclass(frozen=True)
class Budget:
    """How the games are divided between searching and confirming.

    A round's trials are played in parallel. The result does not depend on the number of cores.
    """

    rounds: int
    trials: int
    confirmations: int

    @staticmethod
    def of(games: int) -> "Budget":
        matches = games // GAMES_PER_TRIAL
        searching = matches - max(1, round(matches * _SHARE_FOR_CONFIRMING))
        trials = math.ceil(searching / _MAX_ROUNDS)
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

    def run(self, sandbox: Sandbox, cores: int) -> tuple[Values, Score | None]:
        """Search, then confirm. Return the values found and their score against the old ones.

        There is no score if they are the old ones.
        """
        state, budget = self.state, self.budget
        done = len(state.path) * budget.trials * GAMES_PER_TRIAL + 2 * len(state.confirmed)
        with (
            ProgressBar("Tuning", budget.games - done) as progress,
            block_pool(sandbox, cores, progress.advance) as pool,
        ):
            while len(state.path) < budget.rounds:
                progress.label = f"Round {len(state.path) + 1} of {budget.rounds}. Games"
                state.path.append(self._search_round(pool))
                state.save()
            found = self.space.values(spsa.settled(state.path))
            if found == self.space.values(self.space.start()):
                return found, None
            progress.label = "Confirming on fresh deals. Games"
            left = budget.confirmations - len(state.confirmed) // DEALS_PER_BLOCK
            for result in self._duels(pool, "confirm", len(state.confirmed), [[found, {}]] * left):
                state.confirmed += points_by_deal(result.replay.games, 0)
                state.save()
        return found, Score.of(state.confirmed)

    def _search_round(self, pool: BlockRunner) -> spsa.Point:
        space, number, trials = self.space, len(self.state.path), self.budget.trials
        point = self.state.path[-1] if number else space.start()
        rng = Random(derive(make_key(self.terms.seed), "pushes", number))
        progress, grains = number / self.budget.rounds, space.grains()
        pushes = [spsa.push(rng, point, grains, progress) for _ in range(trials)]
        pairs = [
            [space.values(side, dither) for side in spsa.sides(point, push, grains)]
            for push, dither in zip(pushes, iter(rng.random, None), strict=False)
        ]
        results = self._duels(pool, "search", number * trials * DEALS_PER_BLOCK, pairs)
        scores = [each.replay.scores()[0] for each in results]
        return spsa.step(point, pushes, scores, grains, progress)

    def _duels(
        self, pool: BlockRunner, purpose: str, first_deal: int, pairs: Sequence[list[Values]]
    ) -> Iterator[MatchResult]:
        terms, key = self.terms, derive(make_key(self.terms.seed), purpose)
        usual = MatchSpec(terms.rules, [self.bot] * 2, DEALS_PER_BLOCK, key, terms.clock)
        specs = [
            replace(usual, entrants=self._entrants(pair), first_deal=first_deal + n * usual.deals)
            for n, pair in enumerate(pairs)
        ]
        for result in play_matches(specs, pool):
            self._count_forfeits(result)
            yield result

    def _entrants(self, pair: list[Values]) -> list[Entrant]:
        return [Entrant(write_values(each), with_values(self.bot.bundle, each)) for each in pair]

    def _count_forfeits(self, result: MatchResult) -> None:
        """Count forfeits and show the first. They are losses, so the search avoids such values."""
        for player, report in zip(result.replay.players, result.reports, strict=True):
            fault = next((r for game in report.games for r in game if r.fault), None)
            if fault and not self.state.forfeits:
                notice(f"\nWith {player.name or 'its own values'}, it forfeited a game:", "red")
                notice(fault.log.rstrip())
                break
        self.state.forfeits += sum(causes.total() for causes in result.forfeits())
