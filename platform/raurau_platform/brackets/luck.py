"""Which differences in strength the games really show. Published verdicts rest on every line."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from raurau_platform.brackets.league import League
from raurau_platform.brackets.results import DEAL_SCORES, DealCounts
from raurau_platform.brackets.schedule import Contest, Pairing
from raurau_platform.stats.bradley_terry import Flags, Floats, Graph, fit_strengths, win_chances
from raurau_platform.stats.deals import Deal, score_variance
from raurau_platform.stats.elo import Z_95
from raurau_platform.stats.rating import PRIOR_GAMES

# Scores move in whole games. Without this continuity correction, short matches between equal
# bots would be called real up to 6% of the time.
_HALF_A_STEP = 0.5


def surely_stronger(contest: Contest, pairings: Iterable[Pairing]) -> Flags:
    """Whether entry a is stronger than entry b, as `[a][b]`, each compared at 95%."""
    met, by_deal = [pairing for pairing in pairings if pairing.played], contest.by_deal
    edges = np.array([(p.first, p.second, sum(p.won), p.won[0]) for p in met]).reshape(-1, 4).T
    if by_deal is None:
        return _verdicts(contest.entries, edges, None)
    return _verdicts(contest.entries, edges, [_spread(*map(by_deal.get, p.played)) for p in met])


def surely_stronger_in_league(contest: Contest, league: League) -> Flags:
    edges = np.array(
        [league.graph.first, league.graph.second, league.won + league.lost, league.won]
    )
    if contest.by_deal is None:
        return _verdicts(contest.entries, edges, None)
    counts = map(contest.by_deal.__getitem__, league.fixtures)
    return _verdicts(contest.entries, edges, list(map(_spread, counts)))


def _verdicts(entries: int, edges: Floats, spreads: list[float] | None) -> Flags:
    """`edges` has four rows: each meeting's two entries, its games, and those that the first won.

    It is the ladders' model, fitted to these games alone, so it allows for who met whom. Node 0
    is an opponent against whom everyone has drawn one game: it keeps a clean sweep finite.
    """
    priors = [(0, entry, PRIOR_GAMES, PRIOR_GAMES / 2) for entry in range(1, entries + 1)]
    first, second, games, points = np.hstack([np.array(priors).T, edges])
    graph = Graph(entries + 1, first.astype(np.intp), second.astype(np.intp))
    strengths = fit_strengths(graph, games, points)
    chances = win_chances(graph, strengths)
    information = graph.laplacian(games * chances * (1 - chances))
    bread = np.pad(np.linalg.inv(information[1:, 1:]), (1, 0))
    if spreads is None:  # version 1 takes every game as independent
        doubt = Z_95 * np.sqrt(_of_differences(bread))
    else:
        covariance = bread @ graph.laplacian(np.array([0.0] * entries + spreads)) @ bread
        doubt = Z_95 * np.sqrt(_of_differences(covariance)) + _HALF_A_STEP * _of_differences(bread)
    verdicts: Flags = np.subtract.outer(strengths, strengths) > doubt
    return verdicts


def _of_differences(covariance: Floats) -> Floats:
    own = covariance.diagonal()
    variances: Floats = np.maximum(np.add.outer(own, own) - 2 * covariance, 1e-12)
    return variances


@lru_cache(maxsize=8192)
def _spread(*matches: DealCounts) -> float:
    deals = Counter[Deal]()
    for counts in matches:
        deals.update({Deal(2, score): n for score, n in zip(DEAL_SCORES, counts, strict=True)})
    return score_variance(deals)
