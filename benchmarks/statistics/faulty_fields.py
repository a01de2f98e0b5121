"""Whether healthy bots' ratings stay true when others forfeit, with the real matchmaker and fit.

python benchmarks/statistics/faulty_fields.py [--fields N]

The exit code is 1 if their intervals hold the truth under 93% or over 97% of the time, if a lead
between equals is called real over 5% of the time, or if a kind of fault gains its bot Elo.
No bot is quarantined here, which is the harder case.
"""

import argparse
import sys
from collections import defaultdict
from itertools import cycle, product
from math import comb

import numpy as np
from faults import FAULTS
from simulation import ANCHOR, LADDERS, Ladder

from raurau_platform.ladders.matchmaker import choose_lineup
from raurau_platform.stats.pairs import PairTotal
from raurau_platform.stats.rating import ANCHOR_ELO, fit

HOUSE_ELOS = (ANCHOR_ELO, 930, 1570, 1700)
VERSIONS = 16
EQUALS = (4, 5, 6, 7)
SPREAD = 100
MATCHES_A_BOT = 6
LONG_RUN = 30
MIXED = "in all four ways"


def play_field(players: int, faulty: int, fault: str, matches: int, seed: int) -> Ladder:
    """The first uploads are `EQUALS`, and the last `faulty` ones have the fault."""
    ladder = Ladder(players, seed, HOUSE_ELOS)
    shared = ladder.rng.gauss(ANCHOR_ELO, SPREAD)
    for version in range(len(HOUSE_ELOS), VERSIONS):
        ladder.add(shared if version in EQUALS else ladder.rng.gauss(ANCHOR_ELO, SPREAD), version)
    kinds = cycle(FAULTS if fault == MIXED else [fault])
    ladder.faults = dict(zip(range(VERSIONS - faulty, VERSIONS), kinds, strict=False))
    candidates, next_fit = ladder.candidates(), 4
    while ladder.matches < matches * VERSIONS // players:
        if not (lineup := choose_lineup(candidates, players, {}, ladder.rng)):
            break
        ladder.play(lineup)
        if ladder.matches >= next_fit:  # Fits are the dear part, so they get rarer.
            ladder.refit()
            candidates, next_fit = ladder.candidates(), 1.7 * next_fit
        for version in lineup:
            candidates[version] = ladder.candidate(version)
    ladder.refit()
    return ladder


def as_played(total: PairTotal) -> PairTotal:
    """The total if a forfeit were an ordinary game."""
    games = total.games + total.a_forfeits + total.b_forfeits
    points = total.points + total.b_forfeits
    return PairTotal(games, points, total.spread + (games - total.games) / 4)


def measure(ladder: Ladder) -> dict[str, list[float]]:
    healthy = [v for v in range(1, VERSIONS) if v not in ladder.faults]
    naive = fit({pair: as_played(t) for pair, t in ladder.totals.items()}, ANCHOR, [])
    equals = fit(ladder.totals, ANCHOR, EQUALS, ladder.rates, ladder.uploads)
    return {
        "holds": [
            ladder.ratings[v].low <= ladder.truth[v] <= ladder.ratings[v].high for v in healthy
        ],
        "as played": [naive[v].low <= ladder.truth[v] <= naive[v].high for v in healthy],
        "real": [sum(equals[v].best_rank - 1 for v in EQUALS) / comb(len(EQUALS), 2)],
        "gain": [ladder.ratings[v].elo - ladder.truth[v] for v in ladder.faults] or [0],
    }


def report(name: str, faulty: int, fault: str, matches: int, fields: int) -> bool:
    pooled = defaultdict(list)
    for seed in range(fields):
        for key, values in measure(play_field(LADDERS[name], faulty, fault, matches, seed)).items():
            pooled[key] += values
    holds, naive, real, gain = (np.mean(values) for values in pooled.values())
    case = f"{name:6}{faulty / VERSIONS:7.0%} {fault:17}{matches:8}"
    print(f"{case}{holds:8.1%}{naive:11.1%}{real:14.1%}{gain:+14.0f}", flush=True)
    return 0.93 <= holds <= 0.97 and real <= 0.05 and gain <= 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--fields", type=int, default=200, help="fields for each row")
    fields, met = parser.parse_args().fields, []
    print("ladder faulty forfeit           matches   holds  as played  equals: real  faulty's Elo")
    for name in LADDERS:
        cases = [(0, ""), *product((VERSIONS // 4, VERSIONS // 2), FAULTS)]
        met += [report(name, *case, MATCHES_A_BOT, fields) for case in cases]
        met.append(report(name, VERSIONS // 2, MIXED, LONG_RUN, fields))
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
