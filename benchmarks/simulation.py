"""A ladder of bots with known strengths, for the rating and matchmaking benchmarks."""

import math
import random
from collections import Counter
from collections.abc import Sequence

import numpy as np

from raurau_platform.ladders.matchmaker import GAMES_PER_MATCH, Candidate
from raurau_platform.stats.rating import ANCHOR_ELO, ELO_PER_LOG_ODDS, PairTotal, Rating, fit, tally

LADDERS = {"duel": 2, "table": 4}
ANCHOR = 0
# Assumed strengths of greedy (the anchor), random, careful and expert.
HOUSE_ELOS = (ANCHOR_ELO, 1250, 1570, 1650)
REST_ERROR = 10
REST_GAMES = 10_000
# The share of deals that the cards alone decide. Rotating the seats cuts the variance by as much.
DEAL_LUCK = 0.14


def play(elos: Sequence[float], rng: np.random.Generator, deal_bias: float = 0) -> np.ndarray:
    """The places of one match, by deal, game and entrant.

    Players rank by strength plus Gumbel noise, which gives each pair exactly its Elo odds. In a
    lucky deal the noise stays with the seat in every rotation. In a biased one it stays with the
    entrant, as when a deal suits one bot's style.
    """
    players = len(elos)
    noise = rng.gumbel(size=(GAMES_PER_MATCH // players, players, players))
    kind = rng.random(len(noise))
    lucky, biased = kind < DEAL_LUCK, kind > 1 - deal_bias
    seats = np.add.outer(range(players), range(players)) % players
    noise[lucky] = noise[lucky, 0][:, seats]
    noise[biased] = noise[biased, :1]
    return 1 + np.argsort(np.argsort(-(np.array(elos) / ELO_PER_LOG_ODDS + noise)))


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
        self.matches = 0
        for elo in house_elos:
            self.add(elo, owner=None)

    def add(self, elo: float, owner: int | None) -> int:
        version = len(self.truth)
        self.truth.append(elo)
        self.owners[version] = owner
        return version

    def play(self, lineup: Sequence[int], deal_bias: float = 0) -> np.ndarray:
        places = play([self.truth[version] for version in lineup], self.dice, deal_bias)
        for pair, total in tally(lineup, places.tolist()).items():
            self.totals[pair] = self.totals[pair] + total if pair in self.totals else total
        self.games.update(dict.fromkeys(lineup, GAMES_PER_MATCH))
        self.matches += 1
        return places

    def refit(self) -> None:
        self.ratings = fit(self.totals, ANCHOR, self.owners)

    def candidate(self, version: int) -> Candidate:
        rating = self.ratings.get(version)
        elo, error = (rating.elo, rating.field_error) if rating else (ANCHOR_ELO, math.inf)
        games = self.games[version]
        resting = error <= REST_ERROR or games >= REST_GAMES
        owner, pending = self.owners[version], self.pending[version]
        return Candidate(version, owner, elo, error, games, pending, resting)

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
