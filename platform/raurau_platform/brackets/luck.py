"""Which differences in strength the games really show."""

from collections.abc import Iterable

import numpy as np

from raurau_platform.brackets.schedule import Pairing
from raurau_platform.stats.bradley_terry import Graph, fit_strengths, win_chances
from raurau_platform.stats.elo import Z_95
from raurau_platform.stats.rating import PRIOR_GAMES


def surely_stronger(entries: int, pairings: Iterable[Pairing]) -> list[list[bool]]:
    """Whether entry a is stronger than entry b, as `[a][b]`, each compared at 95%.

    It is the ladders' model, fitted to these games alone, so it allows for who met whom. Node 0
    is an opponent against whom everyone has drawn one game: it keeps a clean sweep finite.
    """
    edges = [(0, entry, PRIOR_GAMES, PRIOR_GAMES / 2) for entry in range(1, entries + 1)]
    edges += [(p.first or 0, p.second or 0, sum(p.won), p.won[0]) for p in pairings if p.played]
    first, second, games, points = np.array(edges).T
    graph = Graph(entries + 1, first.astype(np.intp), second.astype(np.intp))
    strengths = fit_strengths(graph, games, points)
    chances = win_chances(graph, strengths)
    information = graph.laplacian(games * chances * (1 - chances))
    covariance = np.pad(np.linalg.inv(information[1:, 1:]), (1, 0))
    own = covariance.diagonal()
    errors = np.sqrt(np.maximum(np.add.outer(own, own) - 2 * covariance, 1e-12))
    verdicts: list[list[bool]] = (np.subtract.outer(strengths, strengths) > Z_95 * errors).tolist()
    return verdicts
