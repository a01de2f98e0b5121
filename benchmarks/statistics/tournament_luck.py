"""How often a tournament calls a gap real, by version of its rule, on bots of known strength.

python benchmarks/statistics/tournament_luck.py [--runs N]

The exit code is 1 if equal bots are told apart over 5% of the time.
"""

import argparse
import sys

import numpy as np
from faults import FAULTS, play

from raurau_platform.brackets.formats import Format
from raurau_platform.brackets.luck import surely_stronger
from raurau_platform.brackets.results import DEAL_SCORES, DealCounts
from raurau_platform.brackets.schedule import Contest, schedule_of
from raurau_platform.stats.elo import expected_score
from raurau_platform.stats.rating import ANCHOR_ELO

# Entries, deals a match, and the share of deals that are split. Unrelated bots split a little
# over half, and two versions of one bot nearly all.
CASES = [(2, 10, 0.57), (2, 50, 0.57), (2, 50, 0.84), (8, 50, 0.57), (8, 50, 0.84)]
LEAD = 35
FAULTY_FIELD = 8


def is_real(entries: int, deals: int, by_deal: dict, version: int, either_way: bool) -> bool:
    contest = Contest.of(Format(deals=deals), entries, by_deal, version)
    stronger = surely_stronger(contest, schedule_of(contest).pairings)
    return stronger[1][2] or (either_way and stronger[2][1])


def called_real(entries: int, deals: int, split: float, lead: int, runs: int) -> np.ndarray:
    """For versions 1 and 3, how often entry 1, which has this lead on all, is told from entry 2."""
    rng, real = np.random.default_rng([entries, deals, lead]), []
    fixtures = schedule_of(Contest(Format(deals=deals), entries)).due
    for _ in range(runs):
        by_deal = {}
        for fixture in fixtures:
            edge, swept = expected_score(lead * (fixture.first == 1)) - 0.5, (1 - split) / 2
            chances = swept - edge, 0, split, 0, swept + edge
            by_deal[fixture] = DealCounts(tuple(rng.multinomial(deals, chances).tolist()))
        real.append([is_real(entries, deals, by_deal, version, not lead) for version in (1, 3)])
    return np.mean(real, axis=0)


def called_real_among_faulty(fault: str, lead: int, runs: int) -> np.ndarray:
    """The same for versions 2 and 3, where entries 1 and 2 are healthy and half are not."""
    rng, real = np.random.default_rng([len(fault), lead]), []
    fixtures = schedule_of(Contest(Format(), FAULTY_FIELD)).due
    for _ in range(runs):
        by_deal = {}
        for fixture in fixtures:
            pair = fixture.first, fixture.second
            faults = [fault if entry > FAULTY_FIELD / 2 else None for entry in pair]
            elos = [ANCHOR_ELO + lead * (entry == 1) for entry in pair]
            places, forfeits = play(elos, rng, faults)
            won = ((1 + np.sign(places[..., 1] - places[..., 0])) / 2).sum(axis=1)
            scores = tuple(int(np.sum(won == score)) for score in DEAL_SCORES)
            by_deal[fixture] = DealCounts(scores, tuple(forfeits))
        real.append([is_real(FAULTY_FIELD, 50, by_deal, version, not lead) for version in (2, 3)])
    return np.mean(real, axis=0)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=10_000, help="tournaments for each figure")
    runs, worst = parser.parse_args().runs, 0.0
    print(f"entries  deals  split   equal: by game  by deal   +{LEAD} Elo: by game  by deal")
    for entries, deals, split in CASES:
        equal, better = (called_real(entries, deals, split, lead, runs) for lead in (0, LEAD))
        worst = max(worst, equal[1])
        figures = "{:17.1%}{:9.1%}{:19.1%}{:9.1%}".format(*equal, *better)
        print(f"{entries:7}{deals:7}{split:7.0%}{figures}", flush=True)
    print(f"half forfeit      equal: as played  set apart   +{LEAD} Elo: as played  set apart")
    for fault in FAULTS:
        equal, better = (called_real_among_faulty(fault, n, runs // 5 + 1) for n in (0, LEAD))
        worst = max(worst, equal[1])
        print(
            f"{fault:17}" + "{:19.1%}{:11.1%}{:21.1%}{:11.1%}".format(*equal, *better), flush=True
        )
    return int(worst > 0.05)


if __name__ == "__main__":
    sys.exit(main())
