"""How soon a new arena's leaderboards fill, beside the same arena with version 1 of the master.

    python benchmarks/load/new_arena.py [--arenas 3] [--sandbox jail]

One slot plays real ladder matches, until every house bot has its line on both ladders. Time is the
CPU of the arena and its bots, which a busy host disturbs least.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path
from random import Random
from statistics import fmean

from sqlalchemy import func, select

from raurau_platform.core.settings import Settings
from raurau_platform.ladders.leaderboard import leaderboard
from raurau_platform.ladders.manage import all_ladders
from raurau_platform.ladders.queueing import fill_ladders
from raurau_platform.matches.models import Participant
from raurau_platform.services.setup import open_arena
from raurau_platform.worker.runner import Runner
from raurau_platform.worker.scheduler import Scheduler
from raurau_sandbox import HOUSE_BOTS

sys.path.append(str(Path(__file__).parents[1] / "statistics"))
from master_strength import released_master

DEALS = None  # for each ladder match, in place of the usual number


def is_full(session):
    boards = (leaderboard(session, ladder).items for ladder in all_ladders(session))
    return all(len(lines) == len(HOUSE_BOTS) for lines in boards)


def time_to_fill(seed, sandbox):
    """The seconds until the leaderboards are full, and the matches that it takes."""
    with tempfile.TemporaryDirectory() as folder:
        settings, rng, matches = Settings(data=Path(folder), sandbox=sandbox), Random(seed), 0
        database = open_arena(settings)
        with database.write() as session:
            for ladder in all_ladders(session):
                ladder.deals = DEALS or ladder.deals
        with Runner(settings, "match") as runner:
            began = time.process_time()
            while True:
                with database.read() as session:
                    Scheduler(settings, database).fit(session)
                    if is_full(session):
                        bots = session.scalar(select(func.sum(Participant.cpu_seconds)))
                        return time.process_time() - began + bots, matches
                    fill_ladders(session, rng)
                matches += runner.run_one()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--arenas", type=int, default=3)
    parser.add_argument("--sandbox", default="jail")
    args, today = parser.parse_args(), HOUSE_BOTS["house:master"]
    masters = {"today": today, "version 1": today._replace(bundle=released_master, cost=1)}
    means = []
    for name, master in masters.items():
        HOUSE_BOTS["house:master"] = master
        runs = [time_to_fill(seed, args.sandbox) for seed in range(args.arenas)]
        seconds, matches = map(fmean, zip(*runs, strict=True))
        print(f"{name}: full after {seconds:.1f} s and {matches:.1f} matches", flush=True)
        means.append(seconds)
    print(f"{means[0] / means[1]:.2f} times as long (target: at most 1)")


if __name__ == "__main__":
    main()
