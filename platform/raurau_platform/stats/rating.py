"""Elo ratings with intervals, fitted to all of a ladder's results at once.

`tally` turns a match into totals per pair of versions, which add up over matches, and `fit`
turns the totals into ratings. docs/ratings.md explains the method.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, combinations

import numpy as np

from raurau_platform.stats.bradley_terry import (
    Covariance,
    Flags,
    Floats,
    Graph,
    fit_strengths,
    win_chances,
)
from raurau_platform.stats.deals import Deal, score_variance
from raurau_platform.stats.elo import ELO_PER_LOG_ODDS, Z_95

ANCHOR_ELO = 1500.0
# The half-width of an interval when nothing is known.
MAX_ERROR = 1000.0
PROVISIONAL_ERROR = 30.0
# Drawn games credited to each version, so that one that never wins has a finite rating.
PRIOR_GAMES = 1.0
# The least variance believed, as a share of that of independent games. Twins split every deal
# evenly and so measure none, which says little about how they fare against others.
MIN_SPREAD = 0.5
# A version counts fully towards the mean of the field with the information of 4,000 even games.
FULL_INFORMATION = 1000.0


@dataclass(frozen=True, slots=True)
class PairTotal:
    """What versions a and b, with a < b, have done against each other.

    `points` are a's: 1 for each game in which it outplaced b, and a half for a tie. `spread` is
    minus the covariance of their points against everyone at the table, measured deal by deal.
    """

    games: int
    points: float
    spread: float

    def __add__(self, other: "PairTotal") -> "PairTotal":
        return PairTotal(
            self.games + other.games, self.points + other.points, self.spread + other.spread
        )


@dataclass(frozen=True, slots=True)
class Rating:
    """`low` to `high` is the 95% interval against the anchor, and `field_error` its half-width
    against the mean of the active field. A version that is not active gets the ranks that it
    would hold if it were.
    """

    elo: float
    low: float
    high: float
    field_error: float
    best_rank: int
    worst_rank: int


def is_provisional(field_error: float) -> bool:
    """Whether a version's place in the field is still little more than a guess."""
    return field_error > PROVISIONAL_ERROR


def tally(
    versions: Sequence[int], deals: Sequence[Sequence[Sequence[int]]]
) -> dict[tuple[int, int], PairTotal]:
    """Sum up a match in which entrant e is `versions[e]` and took the place `deals[d][g][e]` in
    game g of deal d. Every deal has as many games. Two seats of one version are not compared.
    """
    if not deals:
        return {}
    places = np.array(deals)
    ids = sorted(set(versions))
    seats = np.equal.outer(versions, ids).astype(float)
    outplaced = (1 + np.sign(places[:, :, None, :] - places[:, :, :, None])) / 2
    points = seats.T @ outplaced.sum(axis=1) @ seats  # By deal, version and opposing version.
    games = points + points.transpose(0, 2, 1)
    players, totals = len(versions), points.sum(axis=2)

    def variance(*side: int) -> float:
        """Of these versions' points together, where outplacing one seat is one point."""
        scores = totals[:, side].sum(axis=1) / (players - 1)
        counts = Counter(Deal(len(deals[0]), score) for score in scores.tolist())
        return (players - 1) ** 2 * score_variance(counts, players, int(seats[:, side].sum()))

    own = list(map(variance, range(len(ids))))
    return {
        (ids[a], ids[b]): PairTotal(
            int(games[:, a, b].sum()),
            float(points[:, a, b].sum()),
            (own[a] + own[b] - variance(a, b)) / 2,
        )
        for a, b in combinations(range(len(ids)), 2)
    }


def fit(
    totals: Mapping[tuple[int, int], PairTotal], anchor: int, active: Collection[int]
) -> dict[int, Rating]:
    """Rate the anchor and every version in `totals` or `active`."""
    ids = sorted({anchor, *active, *chain.from_iterable(totals)})
    results = _Results.from_totals(ids, totals)
    is_active = np.isin(ids, list(active))
    origin = ids.index(anchor)

    # Versions with no path to the anchor are centred on it, as the best guess there is.
    roots = results.graph.components()
    linked = roots == roots[origin]
    strengths = fit_strengths(results.graph, results.games, results.points)
    centres = np.bincount(roots, strengths)[roots] / np.bincount(roots)[roots]
    strengths -= np.where(linked, strengths[origin], centres)

    errors, field_errors = np.full((2, len(ids)), MAX_ERROR)
    ahead, behind = np.zeros((2, len(ids)), dtype=int)
    if linked.sum() > 1:
        errors[linked], field_errors[linked], ahead[linked], behind[linked] = _uncertainty(
            results.among(linked), strengths[linked], int(linked[:origin].sum()), is_active[linked]
        )
    errors[origin] = 0

    elos = ANCHOR_ELO + ELO_PER_LOG_ODDS * strengths
    last_ranks = is_active.sum() + ~is_active
    columns = elos, elos - errors, elos + errors, field_errors, 1 + ahead, last_ranks - behind
    return dict(zip(ids, map(Rating, *(column.tolist() for column in columns)), strict=True))


@dataclass(frozen=True)
class _Results:
    """The totals as arrays with one entry per edge, the prior's drawn games included."""

    graph: Graph
    games: Floats
    points: Floats
    spread: Floats

    @classmethod
    def from_totals(cls, ids: list[int], totals: Mapping[tuple[int, int], PairTotal]) -> "_Results":
        rows = np.fromiter(
            ((a, b, t.games, t.points, t.spread) for (a, b), t in totals.items() if t.games),
            dtype=[("a", int), ("b", int), ("games", float), ("points", float), ("spread", float)],
        )
        rows = rows[np.lexsort((rows["b"], rows["a"]))]  # Not even rounding depends on the order.
        graph = Graph(len(ids), np.searchsorted(ids, rows["a"]), np.searchsorted(ids, rows["b"]))
        # The drawn games are shared among a version's own opponents. Against the anchor, those of
        # thousands of versions would together drag the whole field towards it.
        played = graph.degrees(rows["games"])
        drawn = PRIOR_GAMES * rows["games"] * (1 / played[graph.first] + 1 / played[graph.second])
        return cls(
            graph, rows["games"] + drawn, rows["points"] + drawn / 2, rows["spread"] + drawn / 4
        )

    def among(self, component: Flags) -> "_Results":
        nodes = np.cumsum(component) - 1
        edges = component[self.graph.first]
        first, second = nodes[self.graph.first[edges]], nodes[self.graph.second[edges]]
        graph = Graph(int(component.sum()), first, second)
        return _Results(graph, self.games[edges], self.points[edges], self.spread[edges])


def _uncertainty(
    results: _Results, strengths: Floats, anchor: int, is_active: Flags
) -> tuple[Floats, Floats, list[int], list[int]]:
    """For connected versions: the errors against the anchor and against the field, and how many
    active versions are surely ahead of each and surely behind it.
    """
    graph = results.graph
    chances = win_chances(graph, strengths)
    information = results.games * chances * (1 - chances)
    known = graph.degrees(information)
    shortfall = np.maximum(MIN_SPREAD - graph.degrees(results.spread) / known, 0)
    top_up = information * np.maximum(shortfall[graph.first], shortfall[graph.second])
    covariance = Covariance(graph, information, results.spread + top_up, anchor, is_active)

    # A version that is hardly known has little weight, or each upload would wake the whole field.
    weights = np.minimum(known, FULL_INFORMATION) * is_active
    field = covariance.against_mean(weights) if is_active.sum() > 1 else covariance.variances

    rivals = np.flatnonzero(is_active)
    ahead, behind = [], []
    for node in range(graph.size):
        gaps = strengths[rivals] - strengths[node]
        sure = gaps[gaps**2 > Z_95**2 * covariance.against(node, rivals)]
        ahead.append(int(np.count_nonzero(sure > 0)))
        behind.append(len(sure) - ahead[-1])
    return _half_widths(covariance.variances), _half_widths(field), ahead, behind


def _half_widths(variances: Floats) -> Floats:
    return np.minimum(Z_95 * ELO_PER_LOG_ODDS * np.sqrt(variances), MAX_ERROR)
