"""How often a tournament calls a gap real, by version of its rule, on bots of known strength.

python benchmarks/tournament_luck.py [--runs N]

The exit code is 1 if equal bots are told apart over 5% of the time.
"""

import argparse
import sys

import numpy as np

from raurau_platform.brackets.formats import Format
from raurau_platform.brackets.luck import surely_stronger
from raurau_platform.brackets.schedule import Contest, schedule_of
from raurau_platform.stats.elo import share_won

# Entries, deals a match, and the share of deals that are split. Unrelated bots split a little
# over half, and two versions of one bot nearly all.
CASES = [(2, 10, 0.57), (2, 50, 0.57), (2, 50, 0.84), (8, 50, 0.57), (8, 50, 0.84)]
LEAD = 35


def called_real(entries: int, deals: int, split: float, lead: int, runs: int) -> list[float]:
    """For each version, how often entry 1, which has this lead on all, is told from entry 2."""
    rng, format, real = np.random.default_rng([entries, deals, lead]), Format(deals=deals), [0, 0]
    fixtures = schedule_of(Contest(format, entries)).due
    for _ in range(runs):
        by_deal = {}
        for fixture in fixtures:
            edge, swept = share_won(lead * (fixture.first == 1)) - 0.5, (1 - split) / 2
            chances = swept - edge, 0, split, 0, swept + edge
            by_deal[fixture] = tuple(rng.multinomial(deals, chances).tolist())
        for version in (1, 2):
            contest = Contest.of(format, entries, by_deal, version)
            stronger = surely_stronger(contest, schedule_of(contest).pairings)
            real[version - 1] += stronger[1][2] or (not lead and stronger[2][1])
    return [count / runs for count in real]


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
    return int(worst > 0.05)


if __name__ == "__main__":
    sys.exit(main())
