"""A ladder of bots with known strengths, for the rating and matchmaking benchmarks."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from faults import play

from raurau_platform.ladders.matchmaker import GAMES_PER_MATCH, Candidate
from raurau_platform.stats.forfeits import ForfeitRate
from raurau_platform.stats.pairs import PairTotal, tally
from raurau_platform.stats.rating import ANCHOR_ELO, Rating, fit

LADDERS = {"duel": 2, "table": 4}
ANCHOR = 0
# Assumed strengths of greedy (the anchor), random, careful and expert.
HOUSE_ELOS = (ANCHOR_ELO, 1250, 1570, 1650)
REST_ERROR = 10
REST_GAMES = 10_000


class Ladder:
    """What the arena stores of a ladder, and the true strengths that it cannot know."""

    def __init__(self, players: int, seed: int, house_elos: Sequence[float] = HOUSE_ELOS) -> None:
        self.players = players
        self.rng = random.Random(seed)
        self.dice = np.random.default_rng(seed)
        self.truth: list[float] = []
        self.owners: dict[int, int | None] = {}  # Of the active versions.
        self.games: Counter[int] = Counter()
        self.pending: Counter[int] = Counter()
        self.totals: dict[tuple[int, int], PairTotal] = {}
        self.ratings: dict[int, Rating] = {}
        self.faults: dict[int, str] = {}
        self.rates = defaultdict[int, ForfeitRate](ForfeitRate)
        self.met = defaultdict[int, frozenset[int]](frozenset)
        self.uploads: list[int] = []
        self.matches = 0
        for elo in house_elos:
            self.add(elo, owner=None)

    def add(self, elo: float, owner: int | None) -> int:
        version = len(self.truth)
        self.truth.append(elo)
        self.owners[version] = owner
        self.uploads += [] if owner is None else [version]
        return version

    def play(self, lineup: Sequence[int], deal_bias: float = 0) -> np.ndarray:
        elos, faults = [self.truth[v] for v in lineup], list(map(self.faults.get, lineup))
        places, forfeits = play(elos, self.dice, faults, deal_bias)
        for pair, total in tally(lineup, places, forfeits).items():
            self.totals[pair] = self.totals[pair] + total if pair in self.totals else total
        for version, count in dict(zip(lineup, forfeits, strict=True)).items():
            self.games[version] += GAMES_PER_MATCH
            self.rates[version] += ForfeitRate.of_match(count, GAMES_PER_MATCH)
            self.met[version] |= set(lineup) - {version}
        self.matches += 1
        return places

    def refit(self) -> None:
        self.ratings = fit(self.totals, ANCHOR, self.owners, self.rates, self.uploads)

    def candidate(self, version: int) -> Candidate:
        rating, owner, games = self.ratings.get(version), self.owners[version], self.games[version]
        elo, error = (rating.elo, rating.field_error) if rating else (ANCHOR_ELO, math.inf)
        placed = rating.placed if rating else owner is None
        resting = (placed and error <= REST_ERROR) or games >= REST_GAMES
        more = placed, self.met[version], self.rates[version].mean, version == ANCHOR
        return Candidate(version, owner, elo, error, games, self.pending[version], resting, *more)

    def candidates(self) -> list[Candidate]:
        return [self.candidate(version) for version in self.owners]

    def centred_errors(self, elos: Sequence[float] | None = None) -> np.ndarray:
        """How far the active versions' ratings, or other estimates, are from the truth."""
        if elos is None:
            elos = [self.ratings[version].elo for version in self.owners]
        errors = np.subtract(elos, [self.truth[version] for version in self.owners])
        return errors - errors.mean()


def rms(errors: Sequence[float]) -> float:
    return math.sqrt(np.mean(np.square(errors)))
