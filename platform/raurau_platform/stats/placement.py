"""Decides when a new version is placed, and how high it may rank until then.

A first result can be lopsided for many reasons, so it takes several opponents to claim a lead.
"""

import numpy as np

from raurau_platform.stats.bradley_terry import Flags, Floats, Graph

# A version is placed after so many matches, against so many opponents whose Elo spans this much.
PLACING_MATCHES = 3
PLACING_OPPONENTS = 3
PLACING_SPAN = 100.0
# An opponent counts once they have played so many games that it did not forfeit.
PLACING_GAMES = 20
# A field may have no such opponents. After this many matches a version is placed regardless.
MOST_PLACING_MATCHES = 10
# The lead of a score of 76%. Until a version is placed, a more lopsided one ranks it no higher.
PLACING_REACH = 200.0


def are_placed(met: Graph, games: Floats, elos: Floats, matches: Floats) -> Flags:
    """Which versions are placed. An edge of `met` leads from a version to an opponent."""
    counts = games >= PLACING_GAMES
    met = Graph(met.size, met.first[counts], met.second[counts])
    span = _strongest_met(met, elos) + _strongest_met(met, -elos)
    is_tested = (np.bincount(met.first, None, met.size) >= PLACING_OPPONENTS) & (
        span >= PLACING_SPAN
    )
    placed: Flags = matches >= np.where(is_tested, PLACING_MATCHES, MOST_PLACING_MATCHES)
    return placed


def best_first(met: Graph, elos: Floats, is_placed: Flags, is_ranked: Flags) -> list[int]:
    """The ranked versions in order of Elo, except for those that are not yet placed.

    Such a version ranks at most `PLACING_REACH` above the strongest opponent that it has met. It
    does not rank first either, unless the board is nearly empty.
    """
    ceilings = _strongest_met(met, elos) + PLACING_REACH
    if (rivals := elos[is_placed & is_ranked]).size >= PLACING_OPPONENTS:
        ceilings = np.minimum(ceilings, rivals.max() - 1e-6)
    claims = np.where(is_placed, elos, np.minimum(elos, ceilings))
    return [node for node in np.lexsort((-elos, -claims)).tolist() if is_ranked[node]]


def _strongest_met(met: Graph, elos: Floats) -> Floats:
    strongest = np.full(met.size, -np.inf)
    np.maximum.at(strongest, met.first, elos[met.second])
    return strongest
