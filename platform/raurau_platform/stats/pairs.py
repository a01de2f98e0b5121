"""Turns a match into totals for each pair of versions. Totals add up, and the fit reads them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from raurau_platform.stats.bradley_terry import Flags, Floats
from raurau_platform.stats.forfeits import forfeited_games


@dataclass(frozen=True, slots=True)
class PairTotal:
    """What versions a and b, with a < b, have done against each other.

    `games` are the fair ones, which neither forfeited. `points` are a's: 1 for each in which it
    outplaced b, and a half for a tie. `spread` is minus the covariance of their points against
    everyone at the table, measured deal by deal. `a_forfeits` are the games that a forfeited and
    b did not.
    """

    games: int
    points: float
    spread: float
    a_forfeits: int = 0
    b_forfeits: int = 0

    def __add__(self, other: "PairTotal") -> "PairTotal":
        return PairTotal(
            self.games + other.games,
            self.points + other.points,
            self.spread + other.spread,
            self.a_forfeits + other.a_forfeits,
            self.b_forfeits + other.b_forfeits,
        )


Totals = dict[tuple[int, int], PairTotal]


def tally(
    versions: Sequence[int], deals: Sequence[Sequence[Sequence[int]]], forfeits: Sequence[int] = ()
) -> Totals:
    """Turn a match into totals for each pair of versions.

    Entrant e is `versions[e]`, took the place `deals[d][g][e]` in game g of deal d, and forfeited
    `forfeits[e]` games. All deals have the same number of games. Two seats of one version are not
    compared.
    """
    if not len(deals):
        return {}
    places, players, ids = np.array(deals), len(versions), sorted(set(versions))
    out = forfeited_games(places.reshape(-1, players), forfeits).reshape(places.shape)
    seats, are_rivals = np.equal.outer(versions, ids).astype(float), 1 - np.eye(len(ids))

    def count(comparisons: Flags | Floats) -> Floats:
        """Sum over each deal's games, by deal, version and opposing version."""
        counts: Floats = seats.T @ comparisons.sum(axis=1) @ seats * are_rivals
        return counts

    is_fair = ~out[..., :, None] & ~out[..., None, :]
    outplaced = (1 + np.sign(places[..., None, :] - places[..., :, None])) / 2
    deal_games, deal_points = count(is_fair), count(is_fair * outplaced)
    games, points = deal_games.sum(axis=0), deal_points.sum(axis=0)
    lost = count(out[..., :, None] & ~out[..., None, :]).sum(axis=0)

    # As in `deals.score_variance`: the scatter of the deals, plus one deal of pure chance.
    surprises = (deal_points - deal_games * points / np.maximum(games, 1)).sum(axis=2)
    chance = (players + 1) / 12 * games / np.maximum(np.count_nonzero(deal_games, axis=0), 1)
    spread = chance - surprises.T @ surprises
    return {
        (ids[a], ids[b]): PairTotal(
            int(games[a, b]),
            float(points[a, b]),
            float(spread[a, b]) if games[a, b] else 0,
            int(lost[a, b]),
            int(lost[b, a]),
        )
        for a, b in combinations(range(len(ids)), 2)
        if games[a, b] or lost[a, b] or lost[b, a]
    }


def rated_versions(totals: Totals) -> set[int]:
    """The versions with a result of their own. An opponent's forfeit is none."""
    firsts = {a for (a, _), total in totals.items() if total.games or total.a_forfeits}
    return firsts | {b for (_, b), total in totals.items() if total.games or total.b_forfeits}
