"""Elo ratings with intervals and ranks, fitted to all of a ladder's totals at once.

docs/ratings.md explains the method.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from raurau_platform.stats.bradley_terry import (
    Flags,
    Floats,
    Graph,
    Indices,
    fit_strengths,
    win_chances,
)
from raurau_platform.stats.covariance import Covariance
from raurau_platform.stats.elo import ELO_PER_LOG_ODDS, Z_95
from raurau_platform.stats.forfeits import ForfeitRate, OwnResults, charge_forfeits
from raurau_platform.stats.pairs import PairTotal
from raurau_platform.stats.placement import are_placed, best_first

ANCHOR_ELO = 1500.0
# The half-width of an interval when nothing is known.
MAX_ERROR = 1000.0
PROVISIONAL_ERROR = 30.0
# Drawn games credited to each version, so that one that never wins has a finite rating.
PRIOR_GAMES = 1.0
# The least variance believed, as a share of that of independent games. Identical bots split every
# deal evenly and so show no variance, which says little about how they fare against others.
MIN_SPREAD = 0.5
# A version counts fully towards the mean of the field with the information of 4,000 even games.
FULL_INFORMATION = 1000.0
# The standard errors by which a lead is real. That is 97%, since a promise of "wrong at most 5% of
# the time" must leave room for variances that are themselves estimates.
Z_REAL = 2.17


@dataclass(frozen=True, slots=True)
class Rating:
    """A version's Elo, its uncertainty, and the ranks that it may hold.

    `low` to `high` is the 95% interval against the anchor. `field_error` is the half-width of that
    against the mean of the active field. An inactive version has no `rank`, and the best and worst
    that it could hold if it were active. `leads` says whether its lead on the next rank is real.
    """

    elo: float
    low: float
    high: float
    field_error: float
    placed: bool
    rank: int | None
    best_rank: int
    worst_rank: int
    leads: bool


def is_provisional(field_error: float) -> bool:
    """Whether a version's place in the field is still little more than a guess."""
    return field_error > PROVISIONAL_ERROR


def fit(
    totals: Mapping[tuple[int, int], PairTotal],
    anchor: int,
    active: Collection[int],
    rates: Mapping[int, ForfeitRate] | None = None,
    uploads: Collection[int] = (),
) -> dict[int, Rating]:
    """Rate the anchor and every version in `totals` or `active`, and rank the active ones.

    `rates` has each version's matches and forfeits. Only `uploads` have to be placed.
    """
    ids = sorted({anchor, *active, *chain.from_iterable(totals)})
    is_active, origin = np.isin(ids, list(active)), ids.index(anchor)
    own_rates = [(rates or {}).get(id, ForfeitRate()) for id in ids]
    rows = _as_rows(ids, totals)
    own = _own_results(len(ids), rows)
    estimate = _estimate(_fair_results(len(ids), rows), own, own_rates, origin, is_active)

    elos = ANCHOR_ELO + ELO_PER_LOG_ODDS * estimate.strengths
    matches = np.array([rate.matches for rate in own_rates], np.float64)
    is_placed = ~np.isin(ids, list(uploads)) | are_placed(own.graph, own.games, elos, matches)
    ranks = _ranks(estimate, best_first(own.graph, elos, is_placed, is_active), is_placed)
    errors, field_errors = _errors(estimate, origin, is_active)
    columns = elos, elos - errors, elos + errors, field_errors, is_placed
    lines = zip(*(column.tolist() for column in columns), *zip(*ranks, strict=True), strict=True)
    return {id: Rating(*line) for id, line in zip(ids, lines, strict=True)}


def _as_rows(ids: list[int], totals: Mapping[tuple[int, int], PairTotal]) -> NDArray[Any]:
    """The totals as a record array, in which `a` and `b` are indices into `ids`."""
    figures = "games", "points", "spread", "a_forfeits", "b_forfeits"
    rows = np.fromiter(
        (
            (a, b, t.games, t.points, t.spread, t.a_forfeits, t.b_forfeits)
            for (a, b), t in totals.items()
        ),
        dtype=[("a", np.intp), ("b", np.intp), *((name, float) for name in figures)],
    )
    rows["a"], rows["b"] = np.searchsorted(ids, rows["a"]), np.searchsorted(ids, rows["b"])
    return rows[np.lexsort((rows["b"], rows["a"]))]  # Not even rounding depends on the order.


@dataclass(frozen=True)
class _FairResults:
    """The games that nobody forfeited, with one entry per edge, and the prior's drawn games."""

    graph: Graph
    games: Floats
    points: Floats
    spread: Floats


def _fair_results(size: int, rows: NDArray[Any]) -> _FairResults:
    rows = rows[rows["games"] > 0]
    graph = Graph(size, rows["a"].copy(), rows["b"].copy())
    # The drawn games are shared among a version's own opponents. Against the anchor, those of
    # thousands of versions would together drag the whole field towards it.
    played = graph.degrees(rows["games"])
    drawn = PRIOR_GAMES * rows["games"] * (1 / played[graph.first] + 1 / played[graph.second])
    points, spread = rows["points"] + drawn / 2, rows["spread"] + drawn / 4
    return _FairResults(graph, rows["games"] + drawn, points, spread)


def _own_results(size: int, rows: NDArray[Any]) -> OwnResults:
    """Every version's results, with the drawn games that it would have had it played them out."""
    graph = Graph(size, rows["a"], rows["b"])
    lost = np.r_[rows["a_forfeits"], rows["b_forfeits"]]
    own = OwnResults.of(graph, rows["games"], rows["points"], lost)
    own = own.only(own.games > 0)
    opponents_games = graph.degrees(rows["games"])[own.graph.second] + own.forfeits
    shares = 1 / own.per_bot(own.games)[own.graph.first] + 1 / opponents_games
    drawn = PRIOR_GAMES * own.games * shares
    return OwnResults(own.graph, own.games + drawn, own.points + drawn / 2, own.forfeits)


@dataclass(frozen=True)
class _Estimate:
    """Strengths in log-odds. Two can be compared only if they are in the same one of `groups`.

    `known` is the information on each, which is about 1 over its variance against its opponents.
    """

    strengths: Floats
    groups: Indices
    known: Floats
    covariance: Covariance


def _estimate(
    fair: _FairResults, own: OwnResults, rates: list[ForfeitRate], anchor: int, is_active: Flags
) -> _Estimate:
    # A group with no path to the anchor is centred on it, as the best guess there is.
    graph, nodes = fair.graph, np.arange(fair.graph.size)
    groups = graph.components()
    is_linked = groups == groups[anchor]
    strengths = fit_strengths(graph, fair.games, fair.points)
    centres = np.bincount(groups, strengths)[groups] / np.bincount(groups)[groups]
    strengths -= np.where(is_linked, strengths[anchor], centres)

    chances = win_chances(graph, strengths)
    information = fair.games * chances * (1 - chances)
    known = graph.degrees(information)
    shortfall = np.maximum(MIN_SPREAD - graph.degrees(fair.spread) / np.maximum(known, 1e-9), 0)
    spread = fair.spread + information * np.maximum(shortfall[graph.first], shortfall[graph.second])
    # Each group is measured from one of its members. One that nobody active is in needs no rows.
    is_idle = ~np.isin(groups, groups[is_active])
    fixed = np.where(is_linked, nodes == anchor, (nodes == groups) | is_idle)
    covariance = Covariance(graph, information, spread, fixed, is_active | ~is_linked)

    has_forfeited = (own.per_bot(own.forfeits) > 0) & (nodes != anchor)
    if not has_forfeited.any():
        return _Estimate(strengths, groups, known, covariance)
    own = _within_one_group(own.only(has_forfeited[own.graph.first]), groups, is_linked)
    rate_variances = np.array([rate.variance for rate in rates], np.float64)
    charged = charge_forfeits(own, strengths, graph.degrees(spread), rate_variances)
    covariance.charge(charged)
    groups[own.graph.first] = groups[own.graph.second]
    known[charged.nodes] = 1 / np.maximum(charged.variances[charged.nodes], 1e-9)
    return _Estimate(charged.strengths, groups, known, covariance)


def _within_one_group(own: OwnResults, groups: Indices, is_linked: Flags) -> OwnResults:
    """Keep each bot's results against the anchor's group, or else that of its main opponent."""
    first, second = own.graph.first, own.graph.second
    best_last = np.lexsort((own.games, is_linked[second]))
    chosen = dict(zip(first[best_last].tolist(), groups[second[best_last]].tolist(), strict=True))
    return own.only(groups[second] == [chosen[node] for node in first.tolist()])


def _errors(estimate: _Estimate, anchor: int, is_active: Flags) -> tuple[Floats, Floats]:
    """The half-widths of the intervals against the anchor, and against the mean of the field."""
    covariance, is_linked = estimate.covariance, estimate.groups == estimate.groups[anchor]
    # A new version has little weight, or each upload would make the whole field's ratings unsure.
    weights = np.minimum(estimate.known, FULL_INFORMATION) * (is_active & is_linked)
    has_field = np.count_nonzero(weights) > 1
    field = covariance.against_mean(weights) if has_field else covariance.variances
    is_linked[anchor] = estimate.known[anchor] > 0
    errors, field_errors = (
        np.where(is_linked, np.minimum(Z_95 * ELO_PER_LOG_ODDS * np.sqrt(v), MAX_ERROR), MAX_ERROR)
        for v in (covariance.variances, field)
    )
    errors[anchor] = 0
    return errors, field_errors


def _ranks(
    estimate: _Estimate, order: list[int], is_placed: Flags
) -> list[tuple[int | None, int, int, bool]]:
    """For each version: its rank, the best and worst that it could hold, and whether it leads."""
    rivals = np.array(order, np.intp)
    strengths, groups, placed = (
        estimate.strengths[rivals],
        estimate.groups[rivals],
        is_placed[rivals],
    )
    rank_of = {node: rank for rank, node in enumerate(order, start=1)}
    ranks = []
    for node, strength in enumerate(estimate.strengths.tolist()):
        gaps, rank = strengths - strength, rank_of.get(node)
        is_sure = gaps**2 > Z_REAL**2 * estimate.covariance.against(node, rivals)
        is_sure &= groups == estimate.groups[node]
        ahead, behind = is_sure & (gaps > 0) & placed, is_sure & (gaps < 0) & is_placed[node]
        worst = len(order) + (rank is None) - int(np.count_nonzero(behind))
        leads = bool(rank and rank < len(order) and behind[rank])
        ranks.append((rank, 1 + int(np.count_nonzero(ahead)), worst, leads))
    return ranks
