"""Which differences in strength the games really show. Published verdicts rest on every line."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from raurau_platform.brackets.results import DEAL_SCORES, DealCounts
from raurau_platform.brackets.schedule import Contest, Pairing
from raurau_platform.stats.bradley_terry import Floats, Graph, fit_strengths, win_chances
from raurau_platform.stats.deals import Deal, score_variance
from raurau_platform.stats.elo import Z_95
from raurau_platform.stats.rating import PRIOR_GAMES

# Scores move in whole games. Without this continuity correction, short matches between equal
# bots would be called real up to 6% of the time.
_HALF_A_STEP = 0.5


def surely_stronger(contest: Contest, pairings: Iterable[Pairing]) -> list[list[bool]]:
    """Whether entry a is stronger than entry b, as `[a][b]`, each compared at 95%.

    It is the ladders' model, fitted to these games alone, so it allows for who met whom. Node 0
    is an opponent against whom everyone has drawn one game: it keeps a clean sweep finite.
    """
    entries, met = contest.entries, [pairing for pairing in pairings if pairing.played]
    edges = [(0, entry, PRIOR_GAMES, PRIOR_GAMES / 2) for entry in range(1, entries + 1)]
    edges += [(p.first or 0, p.second or 0, sum(p.won), p.won[0]) for p in met]
    first, second, games, points = np.array(edges).T
    graph = Graph(entries + 1, first.astype(np.intp), second.astype(np.intp))
    strengths = fit_strengths(graph, games, points)
    chances = win_chances(graph, strengths)
    information = graph.laplacian(games * chances * (1 - chances))
    bread = np.pad(np.linalg.inv(information[1:, 1:]), (1, 0))
    if contest.by_deal is None:  # version 1 takes every game as independent
        doubt = Z_95 * np.sqrt(_of_differences(bread))
    else:
        spreads = [_spread(*(contest.by_deal[fixture] for fixture in p.played)) for p in met]
        covariance = bread @ graph.laplacian(np.array([0.0] * entries + spreads)) @ bread
        doubt = Z_95 * np.sqrt(_of_differences(covariance)) + _HALF_A_STEP * _of_differences(bread)
    verdicts: list[list[bool]] = (np.subtract.outer(strengths, strengths) > doubt).tolist()
    return verdicts


def _of_differences(covariance: Floats) -> Floats:
    own = covariance.diagonal()
    variances: Floats = np.maximum(np.add.outer(own, own) - 2 * covariance, 1e-12)
    return variances


@lru_cache(maxsize=4096)
def _spread(*matches: DealCounts) -> float:
    deals = Counter[Deal]()
    for counts in matches:
        deals.update({Deal(2, score): n for score, n in zip(DEAL_SCORES, counts, strict=True)})
    return score_variance(deals)
