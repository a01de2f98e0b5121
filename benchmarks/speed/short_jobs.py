"""What an upload's check costs, beside one whose sandboxes are started when they are needed.

    python benchmarks/speed/short_jobs.py [jail] [docker]

The jail is compared with a jail that starts a new Python for each bot.
Docker is compared with itself: with the spare containers that an idle slot keeps, and without.
"""

import statistics
import sys
import time
from functools import partial
from pathlib import Path

from raurau_sandbox import SandboxOptions, check_bundle, open_sandbox, read_bot
from raurau_sandbox.isolation.fork_server import ForkServer

BOT = read_bot(str(Path(__file__).parents[2] / "examples" / "first_bot.py"))
OPTIONS = SandboxOptions(arena="benchmark")
ROUNDS = 9
IDLE_SECONDS = 2


def time_check(sandbox, spares=0):
    sandbox.keep_ready(spares)
    time.sleep(IDLE_SECONDS if sandbox.name == "docker" else 0)
    began = time.perf_counter()
    assert check_bundle(sandbox, BOT).ok
    return time.perf_counter() - began


def main(*kinds):
    for kind in kinds or ("jail", "docker"):
        with (
            open_sandbox(kind, OPTIONS) as quick,
            open_sandbox(kind, OPTIONS) as cold,
        ):
            if kind == "jail":
                cold.server_for = partial(ForkServer, environment=cold.environment)
            rounds = [(time_check(quick, spares=2), time_check(cold)) for _ in range(ROUNDS)]
        ours, theirs = map(statistics.median, zip(*rounds, strict=True))
        print(f"{kind}: {ours:.3f} s against {theirs:.3f} s, or {ours / theirs:.2f}× (aim 0.5×)")


if __name__ == "__main__":
    main(*sys.argv[1:])
