"""Keeps a bot's forfeits out of other bots' strengths, and charges them to its own.

Strengths are first fitted to the *fair* games, in which neither side forfeited. Each bot that has
forfeited is then rated again, on its fair games and its forfeits, with its opponents held still.
docs/ratings.md explains the method.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from raurau_platform.stats.bradley_terry import (
    MAX_NEWTON_STEPS,
    STRENGTH_TOLERANCE,
    Flags,
    Floats,
    Graph,
    Indices,
)
from raurau_platform.stats.deals import breakdown_variance
from raurau_platform.stats.elo import Z_95


@dataclass(frozen=True, slots=True)
class ForfeitRate:
    """How often a bot forfeits. It sums the share of each match's games, and that share squared."""

    matches: float = 0
    total: float = 0
    squares: float = 0

    @staticmethod
    def of_match(forfeits: int, games: int) -> "ForfeitRate":
        return ForfeitRate(1, forfeits / games, (forfeits / games) ** 2)

    def __add__(self, other: "ForfeitRate") -> "ForfeitRate":
        return ForfeitRate(
            self.matches + other.matches, self.total + other.total, self.squares + other.squares
        )

    @property
    def mean(self) -> float:
        return self.total / self.matches if self.total else 0

    @property
    def variance(self) -> float:
        """The variance of the mean share."""
        if not self.total:
            return 0
        return breakdown_variance(self.matches, self.total, self.squares) / self.matches**2


def forfeited_games(places: NDArray[np.int_], forfeits: Sequence[int]) -> Flags:
    """Mark the forfeits in a match's places, by game and entrant, given each entrant's count.

    Only the count outlasts a pruned replay, and it is enough. A forfeit is a last place, and
    benching takes the end of a match, so an entrant's latest last places are marked. Up to three
    of the marks may fall on another of its lost games, which leaves its totals the same.
    """
    marked = np.zeros(places.shape, dtype=bool)
    for entrant in np.flatnonzero(forfeits).tolist():
        own = places[:, entrant]
        last = np.flatnonzero(own == places.max(axis=1))
        ties_first = last[np.argsort(own[last] > 1, kind="stable")]
        marked[ties_first[-forfeits[entrant] :], entrant] = True
    return marked


@dataclass(frozen=True)
class OwnResults:
    """What bots did against each opponent, in the games that the opponent did not forfeit.

    An edge leads from a bot to an opponent. Its `games` include the bot's `forfeits`.
    """

    graph: Graph
    games: Floats
    points: Floats
    forfeits: Floats

    @staticmethod
    def of(graph: Graph, games: Floats, points: Floats, forfeits: Floats) -> "OwnResults":
        """From each pair's fair games. `forfeits` has the first sides', then the second sides'."""
        both_ways = np.r_[graph.first, graph.second], np.r_[graph.second, graph.first]
        own_games, own_points = np.r_[games, games] + forfeits, np.r_[points, games - points]
        return OwnResults(Graph(graph.size, *both_ways), own_games, own_points, forfeits)

    def only(self, edges: Flags) -> "OwnResults":
        graph = Graph(self.graph.size, self.graph.first[edges], self.graph.second[edges])
        return OwnResults(graph, self.games[edges], self.points[edges], self.forfeits[edges])

    def per_bot(self, values: Floats) -> Floats:
        return np.bincount(self.graph.first, values, self.graph.size).astype(np.float64)


@dataclass(frozen=True)
class Charged:
    """Strengths that have paid for their forfeits, and where the error of each comes from.

    The error of a node in `nodes` is a mean of its opponents' errors, weighted along the edges of
    `graph`, plus one of its own, which has the variance `variances[node]`.
    """

    strengths: Floats
    nodes: Indices
    graph: Graph
    weights: Floats
    variances: Floats


def charge_forfeits(
    results: OwnResults, fair_strengths: Floats, fair_variances: Floats, rate_variances: Floats
) -> Charged:
    """Rate each bot that has `results`, with every forfeit as a lost game.

    The results must hold some drawn games, to keep a strength finite. By node, `fair_variances`
    are those of its points in fair games, and `rate_variances` those of its share of forfeits.
    """
    graph, nodes = results.graph, np.unique(results.graph.first)
    games, points = results.per_bot(results.games), results.per_bot(results.points)
    strengths = _strengths_for(points, results, fair_strengths)

    # A forfeit costs what the bot scores in the games that it finishes.
    cost = points / np.maximum(games - results.per_bot(results.forfeits), 1e-9)
    reach = Z_95 * np.sqrt(fair_variances + (cost * games) ** 2 * rate_variances) + 0.5
    # The error is found by rating the bot again, since a slope would overstate it near no points.
    towards_even = np.where(points < games / 2, points + reach, points - reach)
    far = _strengths_for(np.clip(towards_even, games / 100, games * 0.99), results, fair_strengths)

    chances = _chances(graph, strengths, fair_strengths)
    information = results.games * chances * (1 - chances)
    weights = information / results.per_bot(information)[graph.first]
    return Charged(strengths, nodes, graph, weights, ((far - strengths) / Z_95) ** 2)


def _strengths_for(points: Floats, results: OwnResults, fair_strengths: Floats) -> Floats:
    """The strength at which each bot would expect these points. Other nodes keep theirs."""
    strengths, has_edges = fair_strengths.copy(), results.per_bot(results.games) > 0
    for _ in range(MAX_NEWTON_STEPS):
        chances = _chances(results.graph, strengths, fair_strengths)
        surplus = points - results.per_bot(results.games * chances)
        slope = results.per_bot(results.games * chances * (1 - chances))
        step = np.clip(has_edges * surplus / np.maximum(slope, 1e-12), -1, 1)
        strengths += step
        if np.abs(step).max(initial=0) < STRENGTH_TOLERANCE:
            break
    return strengths


def _chances(graph: Graph, own: Floats, opponents: Floats) -> Floats:
    chances: Floats = (1 + np.tanh((own[graph.first] - opponents[graph.second]) / 2)) / 2
    return chances
