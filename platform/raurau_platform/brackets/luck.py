"""Decides which gaps between entries are real, and which could be luck.

Archives hold these verdicts and `raurau verify` recomputes them. So any change to the arithmetic,
here or in stats/, needs a new `results.VERSION`. Version 1 takes every game as independent, 2
measures luck by deal, and 3 also sets forfeits apart.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

from raurau_platform.brackets.results import DEAL_SCORES, DealCounts
from raurau_platform.brackets.round_robin import RoundRobinResults
from raurau_platform.brackets.schedule import Contest, Pairing
from raurau_platform.stats.bradley_terry import Flags, Floats, Graph, fit_strengths, win_chances
from raurau_platform.stats.deals import Deal, score_variance
from raurau_platform.stats.elo import Z_95
from raurau_platform.stats.forfeits import Charged, ForfeitRate, OwnResults, charge_forfeits
from raurau_platform.stats.rating import PRIOR_GAMES

# Scores move in whole games. Without this continuity correction, short matches between equal
# bots would be called real up to 6% of the time.
_HALF_A_STEP = 0.5


def surely_stronger(contest: Contest, pairings: Iterable[Pairing]) -> Flags:
    """A matrix whose `[a][b]` says whether entry a is stronger than entry b, at 95% confidence."""
    met, by_deal = [pairing for pairing in pairings if pairing.played], contest.by_deal
    edges = np.array([(p.first, p.second, sum(p.won), p.won[0]) for p in met]).reshape(-1, 4).T
    if by_deal is None:
        return _compare_all(contest, edges, None)
    return _compare_all(contest, edges, [_added(by_deal[f] for f in p.played) for p in met])


def surely_stronger_in_round_robin(contest: Contest, results: RoundRobinResults) -> Flags:
    """The same as `surely_stronger`, from a round robin's arrays, which is much faster."""
    edges = np.array(
        [results.graph.first, results.graph.second, results.won + results.lost, results.won]
    )
    if contest.by_deal is None:
        return _compare_all(contest, edges, None)
    return _compare_all(contest, edges, list(map(contest.by_deal.__getitem__, results.fixtures)))


def _compare_all(contest: Contest, edges: Floats, counts: Sequence[DealCounts] | None) -> Flags:
    """Fit the ladders' Bradley-Terry model to these games alone, and compare every two entries.

    `edges` has a column for each pairing: its two entries, its games, and the first entry's wins.
    `counts` has the same pairings' deals. Node 0 is a made-up opponent with whom every entry has
    drawn, which keeps the strength of an unbeaten entry finite.
    """
    entries = contest.entries
    priors = [(0, entry, PRIOR_GAMES, PRIOR_GAMES / 2) for entry in range(1, entries + 1)]
    first, second, played, points = np.hstack([np.array(priors).T, edges])
    graph = Graph(entries + 1, first.astype(np.intp), second.astype(np.intp))
    forfeits = np.zeros((2, len(played)))
    if counts and contest.version >= 3:
        forfeits[:, entries:] = [[each.forfeits[side] for each in counts] for side in (0, 1)]
    games, points = _fair_games(played, points, forfeits)

    strengths = fit_strengths(graph, games, points)
    chances = win_chances(graph, strengths)
    information = games * chances * (1 - chances)
    inverse = np.pad(np.linalg.inv(graph.laplacian(information)[1:, 1:]), (1, 0))
    if counts is None:
        return _leads_by(strengths, Z_95 * np.sqrt(_gap_variances(inverse)))

    # The counts of deals include forfeited games. Where there are any, the fair games are taken as
    # independent, and so is the made-up draw, which may be all that an entry has left.
    is_touched = forfeits.sum(axis=0) > 0
    is_touched[:entries] = graph.degrees(forfeits.sum(axis=0))[1:] > 0
    variances = np.where(is_touched, information, [0.0] * entries + [*map(_variance, counts)])
    # The sandwich estimator, since the two games of a deal are not independent.
    covariance = inverse @ graph.laplacian(variances) @ inverse
    if forfeits.any():
        own = OwnResults.of(graph, games, points, forfeits.ravel())
        own = own.only(own.per_bot(own.forfeits)[own.graph.first] > 0)
        rates = _rate_variances(graph, played, forfeits)
        charged = charge_forfeits(own, strengths, graph.degrees(variances), rates)
        strengths, inverse = charged.strengths, _carried_over(inverse, charged)
        covariance = _carried_over(covariance, charged) + np.diag(charged.variances)
    margin = Z_95 * np.sqrt(_gap_variances(covariance)) + _HALF_A_STEP * _gap_variances(inverse)
    return _leads_by(strengths, margin)


def _leads_by(strengths: Floats, margin: Floats) -> Flags:
    verdicts: Flags = np.subtract.outer(strengths, strengths) > margin
    return verdicts


def _fair_games(games: Floats, points: Floats, forfeits: Floats) -> tuple[Floats, Floats]:
    """The games that nobody forfeited, and the first entry's points in them.

    Both sides of a game forfeit only if neither can start. Such a game is taken off twice.
    """
    fair = np.maximum(games - forfeits.sum(axis=0), 0)
    return fair, np.clip(points - forfeits[1], 0, fair)


def _rate_variances(graph: Graph, games: Floats, forfeits: Floats) -> Floats:
    """By entry, the variance of the share of games that it forfeits."""
    is_match = graph.first > 0
    own = np.r_[graph.first[is_match], graph.second[is_match]]
    shares = (forfeits / games)[:, is_match].ravel()
    sums = (np.bincount(own, shares**power, graph.size).tolist() for power in (0, 1, 2))
    return np.array([rate.variance for rate in map(ForfeitRate, *sums)], np.float64)


def _carried_over(covariance: Floats, charged: Charged) -> Floats:
    """The covariance once each entry that forfeited is measured against its opponents."""
    means = np.eye(len(covariance))
    means[charged.nodes] = 0
    np.add.at(means, (charged.graph.first, charged.graph.second), charged.weights)
    return means @ covariance @ means.T


def _gap_variances(covariance: Floats) -> Floats:
    """The variance of the difference between every two strengths."""
    own = covariance.diagonal()
    variances: Floats = np.maximum(np.add.outer(own, own) - 2 * covariance, 1e-12)
    return variances


def _added(matches: Iterable[DealCounts]) -> DealCounts:
    scores, forfeits = zip(*matches, strict=True)
    first, second = map(sum, zip(*forfeits, strict=True))
    return DealCounts(tuple(map(sum, zip(*scores, strict=True))), (first, second))


@lru_cache(maxsize=8192)
def _variance(counts: DealCounts) -> float:
    scores = zip(DEAL_SCORES, counts.scores, strict=True)
    return score_variance(Counter({Deal(2, score): n for score, n in scores}))
