"""Do the intervals cover the truth, how good is the fit, and what does it cost after years?

Run with `python benchmarks/statistics/rating_accuracy.py`. Exits with 1 if a target is missed.
"""

import sys
import time
import tracemalloc
from collections import defaultdict
from dataclasses import replace
from unittest.mock import patch

import numpy as np
from simulation import ANCHOR, LADDERS, Ladder, rms

from raurau_platform.ladders.matchmaker import GAMES_PER_MATCH, choose_lineup
from raurau_platform.stats import covariance
from raurau_platform.stats.rating import ANCHOR_ELO, fit

FIELDS = 300
BOTS = 12
K = 32
# Active versions, and all that there ever were.
AGED = 100, 3000
COST_SIZES = (40, 400), (1000, 10_000)


def play_field(players, seed, spread, games, deal_bias=0):
    """Let the matchmaker play a field of bots. Returns it with each match's lineup and places."""
    ladder = Ladder(players, seed, house_elos=[ANCHOR_ELO])
    for owner in range(1, BOTS):
        ladder.add(ladder.rng.gauss(ANCHOR_ELO, spread), owner)
    matches = []
    while ladder.games.total() < BOTS * games:
        awake = [replace(candidate, resting=False) for candidate in ladder.candidates()]
        lineup = choose_lineup(awake, players, {}, ladder.rng)
        matches.append((lineup, ladder.play(lineup, deal_bias)))
        if len(matches) % BOTS == 0:
            ladder.refit()
    ladder.refit()
    return ladder, matches


def running_elo(ladder, matches):
    """Game-by-game Elo, with K shared among a game's opponents. The games are shuffled, since a
    hundred in a row against one opponent would do it harm.
    """
    players = ladder.players
    games = [
        (lineup, game) for lineup, deals in matches for game in deals.reshape(-1, players).tolist()
    ]
    ladder.rng.shuffle(games)
    elos = [ANCHOR_ELO] * BOTS
    for lineup, places in games:
        seats = [(elos[version], place) for version, place in zip(lineup, places, strict=True)]
        for version, (elo, place) in zip(lineup, seats, strict=True):
            expected = sum(1 / (1 + 10 ** ((other - elo) / 400)) for other, _ in seats) - 0.5
            elos[version] += K * (players - place - expected) / (players - 1)
    return elos


def coverage(ladder):
    """For each kind of interval, whether each version's holds the truth."""
    as_independent = {
        pair: replace(total, spread=total.points * (1 - total.points / total.games))
        for pair, total in ladder.totals.items()
    }

    def hits(ratings):
        return [r.low <= ladder.truth[v] <= r.high for v, r in ratings.items() if v != ANCHOR]

    ratings = ladder.ratings.values()
    ranks = 1 + np.argsort(np.argsort(ladder.truth)[::-1])
    return {
        "interval": hits(ladder.ratings),
        "field error": abs(ladder.centred_errors()) <= [r.field_error for r in ratings],
        "rank range": [r.best_rank <= ranks[v] <= r.worst_rank for v, r in ladder.ratings.items()],
        "if games were independent": hits(fit(as_independent, ANCHOR, ladder.owners)),
    }


def report_coverage(label, fields):
    pooled = defaultdict(list)
    for ladder, _ in fields:
        for kind, hits in coverage(ladder).items():
            pooled[kind].extend(hits)
    print(f"  {label}:", ", ".join(f"{kind} {np.mean(hits):.1%}" for kind, hits in pooled.items()))
    return 0.93 <= np.mean(pooled["interval"]) <= 0.97


def report_accuracy(name, players):
    print(f"{name}: coverage over {FIELDS} fields of {BOTS} bots (target 93% to 97%)")
    fields = [play_field(players, seed, 40, 2000) for seed in range(FIELDS)]
    met = report_coverage("spread 40, 2,000 games a bot", fields)
    for label, settings in {
        "spread 150, 500 games a bot": (150, 500),
        "spread 40, 500 games a bot, half the deals suit one bot": (40, 500, 0.5),
    }.items():
        met &= report_coverage(label, (play_field(players, s, *settings) for s in range(FIELDS)))

    fitted = rms([ladder.centred_errors() for ladder, _ in fields])
    running = rms([field[0].centred_errors(running_elo(*field)) for field in fields])
    print(
        f"  RMS error at spread 40, 2,000 games a bot: fit {fitted:.1f}, K={K} Elo {running:.1f}, "
        f"ratio {fitted / running:.3f} (target at most 0.2)"
    )
    return met and fitted <= running / 5


def aged_ladder(players, active, versions):
    """Each upload replaces a random author's version with a slightly better one, and plays
    about 4,000 games against the versions then active.
    """
    ladder = Ladder(players, seed=0)
    field = [ladder.add(ladder.rng.gauss(ANCHOR_ELO, 60), owner) for owner in range(active)]
    house = [version for version, owner in ladder.owners.items() if owner is None]

    def settle(version):
        for _ in range(4000 // GAMES_PER_MATCH // players):
            others = house if ladder.rng.random() < 0.05 else [v for v in field if v != version]
            ladder.play([version, *ladder.rng.sample(others, players - 1)])

    for version in field:
        settle(version)
    while len(ladder.truth) < versions:
        owner = ladder.rng.randrange(active)
        del ladder.owners[field[owner]]
        field[owner] = ladder.add(ladder.truth[field[owner]] + ladder.rng.gauss(5, 20), owner)
        settle(field[owner])
    return ladder


def report_cost(name, players, active, versions):
    ladder = aged_ladder(players, active, versions)
    started = time.process_time()
    ladder.refit()
    seconds = time.process_time() - started
    tracemalloc.start()
    ladder.refit()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(
        f"{name}: {active:,} active of {versions:,} versions, {ladder.matches:,} matches, "
        f"{len(ladder.totals):,} pairs: {seconds:.2f} s of CPU, {peak / 1e6:.0f} MB"
    )


def report_grouping(name, players):
    """Compare the intervals with those of a covariance that groups no versions."""
    ladder = aged_ladder(players, *AGED)
    ladder.refit()
    with patch.object(covariance, "SINGLE_NODES", len(ladder.truth)):
        exact = fit(ladder.totals, ANCHOR, ladder.owners)
    for label, versions in ("active", ladder.owners), ("all", exact):
        pairs = [(ladder.ratings[v], exact[v]) for v in versions if v != ANCHOR]
        ratios = [(ours.high - ours.low) / (true.high - true.low) for ours, true in pairs]
        print(
            f"{name}: grouped intervals of {label} versions are {min(ratios):.3f} to "
            f"{max(ratios):.3f} of the exact width ({AGED[0]} active of {AGED[1]:,})"
        )


if __name__ == "__main__":
    targets = [report_accuracy(name, players) for name, players in LADDERS.items()]
    for name, players in LADDERS.items():
        report_grouping(name, players)
        for active, versions in COST_SIZES:
            report_cost(name, players, active, versions)
    sys.exit(not all(targets))
