"""Games per second with one worker slot and with two, under a real `raurau worker`.

python benchmarks/load/slot_scaling.py [jail|docker]
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from sqlalchemy import func, select

from raurau_platform.accounts.users import add_user
from raurau_platform.bots.uploads import add_version, pack_upload
from raurau_platform.core.settings import Settings
from raurau_platform.ladders.manage import ladder_named
from raurau_platform.matches.models import Match, Participant
from raurau_platform.matches.queueing import queue_match
from raurau_platform.queue.models import Job
from raurau_platform.services.setup import open_arena

MATCHES = 6
DEALS = 50

# A fixed amount of work, not of time, so that a slot that slows another down shows it.
THINKER = b"""
from raurau.house import GreedyBot

class Thinker(GreedyBot):
    def choose(self, view):
        sum(number * number for number in range(20_000))
        return super().choose(view)
"""


def wait_for_empty_queue(database):
    while True:
        with database.read() as session:
            if not session.scalar(select(func.count(Job.id))):
                return
        time.sleep(0.1)


def games_per_second(slots, sandbox, folder):
    settings = Settings(data=folder)
    database = open_arena(settings)
    packed = pack_upload("bot.py", THINKER, settings.upload_limits)
    with database.write() as session:
        users = [add_user(session, name, None) for name in ("ada", "bob")]
        versions = [add_version(session, user, "thinker", packed) for user in users]
    options = ["--data", folder, "--slots", str(slots), "--sandbox", sandbox]
    worker = subprocess.Popen([sys.executable, "-m", "raurau_platform", "worker", *options])
    try:
        wait_for_empty_queue(database)
        with database.write() as session:
            for _ in range(MATCHES):
                own = [session.merge(version, load=False) for version in versions]
                queue_match(session, "challenge", ladder_named(session, "duel"), own).deals = DEALS
        start = time.monotonic()
        wait_for_empty_queue(database)
        seconds = time.monotonic() - start
    finally:
        worker.terminate()
        worker.wait()
    with database.read() as session:
        assert not session.scalar(select(func.sum(Participant.forfeits)))
        finished = session.scalars(select(Match).where(Match.status == "finished"))
        return sum(match.games for match in finished) / seconds


def main(sandbox="jail"):
    with tempfile.TemporaryDirectory() as folder:
        one, two = (games_per_second(n, sandbox, Path(folder, str(n))) for n in (1, 2))
    print(f"{sandbox}: {one:.1f} games/s on one slot, {two:.1f} on two: {two / one:.2f}×")


if __name__ == "__main__":
    main(*sys.argv[1:])
