"""How pages and claiming a job slow down when an arena grows tenfold, and what a match costs the
scheduler and the database.

    python benchmarks/load/arena_growth.py [SMALL_URL LARGE_URL]

It uses SQLite, or two empty PostgreSQL databases. The two arenas are timed in turns.
"""

import sys
import tempfile
import time
from collections import Counter
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from random import Random
from statistics import median

from sqlalchemy import insert, select, text

from raurau import Rules
from raurau_platform.accounts.models import User
from raurau_platform.bots.house import ANCHOR, house_version
from raurau_platform.bots.models import Bot, Tally, Version
from raurau_platform.bots.tallies import ladder_games
from raurau_platform.core.settings import Settings
from raurau_platform.ladders.fitting import refit
from raurau_platform.ladders.manage import ladder_named
from raurau_platform.ladders.models import Pair
from raurau_platform.ladders.queueing import fill_ladders
from raurau_platform.matches.models import Match, Participant
from raurau_platform.matches.queueing import queue_match
from raurau_platform.queue import jobs
from raurau_platform.queue.models import Slot
from raurau_platform.services.results import Outcome, store_result
from raurau_platform.services.setup import open_arena
from raurau_platform.storage.columns import now
from raurau_platform.web.app import create_app
from raurau_platform.worker import claims
from raurau_sandbox import Entrant, MatchSpec, open_sandbox, play_match, read_bot

SIZES = ((100, 10_000), (1000, 100_000))
ROUNDS = 40
SLOTS = 100


class Arena:
    """Rows as a ladder of this size would have left them, without playing its matches."""

    def __init__(self, settings, bots, matches, outcome):
        self.settings, self.outcome = replace(settings, rest_games=10**9, rest_error=0), outcome
        self.database = open_arena(settings)
        with self.database.write() as session:
            self.versions = self._add_bots(session, bots)
            self._add_matches(session, matches)
            for number in range(SLOTS):
                slot = {"lane": "match", "sandbox": "jail", "description": "", "problem": ""}
                until = now() + timedelta(days=1)
                session.add(Slot(name=str(number), busy=False, alive_until=until, **slot))
        self._analyse()
        self.fit()
        self._analyse()
        self.client = create_app(settings, self.database).test_client()

    def _analyse(self):
        """Update PostgreSQL's statistics, as autovacuum would have by now."""
        if self.settings.database_url:
            with self.database.write() as session:
                session.execute(text("ANALYZE"))

    def _add_bots(self, session, count):
        users = [User(name=f"user {n}", name_key=f"user {n}") for n in range(count)]
        bots = [Bot(owner=user, name="bot", name_key="bot") for user in users]
        versions = [Version(bot=bot, number=1, status="active") for bot in bots]
        session.add_all(versions)
        session.flush()
        return [house_version(session, ANCHOR), *versions]

    def _add_matches(self, session, count):
        duel, rng = ladder_named(session, "duel"), Random(1)
        row = {"kind": "ladder", "ladder_id": duel.id, "status": "finished", "key": bytes(16)}
        row |= {"rules_data": duel.rules_data, "clock_data": duel.clock_data, "deals": duel.deals}
        row |= {"finished_at": now(), "places_text": self.outcome.places}
        session.execute(insert(Match), [row] * count)
        seats, met, played = [], Counter(), Counter()
        for match_id in session.scalars(select(Match.id)).all():
            a, b = sorted(rng.sample(self.versions, 2), key=lambda version: version.id)
            met[a.id, b.id] += 100
            played.update({a.id: 100, b.id: 100})
            score = rng.uniform(0.4, 0.6)
            for position, version in enumerate((a, b)):
                ids = {"match_id": match_id, "version_id": version.id, "bot_id": version.bot_id}
                seats.append({**ids, "position": position, "score": abs(position - score)})
        session.execute(insert(Participant), seats)
        pairs = [
            {"ladder_id": duel.id, "a": a, "b": b, "games": n, "spread": n / 4}
            | {"points": n * rng.uniform(0.4, 0.6)}
            for (a, b), n in met.items()
        ]
        session.execute(insert(Pair), pairs)
        names = ("games", ladder_games(duel.id))
        tallies = [
            {"version_id": v, "name": k, "value": n} for v, n in played.items() for k in names
        ]
        session.execute(insert(Tally), tallies)

    def get(self, path):
        assert self.client.get(path).status_code == 200

    def fit(self):
        with self.database.read() as session:
            refit(session, ladder_named(session, "duel"), self.settings)

    def fill(self):
        with self.database.read() as session:
            fill_ladders(session, Random(1))

    def time_a_job(self):
        """The seconds to claim a match, and to store its result."""
        with self.database.write() as session:
            duel = ladder_named(session, "duel")
            versions = [session.get(Version, version.id) for version in self.versions[:2]]
            queue_match(session, "ladder", duel, versions, ladder_id=duel.id)
        start = time.perf_counter()
        with self.database.write() as session:
            lease = claims.claim(session, "match", 60).lease
        claimed = time.perf_counter()
        with self.database.write() as session:
            job = jobs.held_job(session, lease)
            session.delete(job)
            store_result(session, session.get_one(Match, job.match_id), self.outcome)
        return claimed - start, time.perf_counter() - claimed

    def measure(self):
        pages = {
            "leaderboard page": "/ladders/duel",
            "bot page": f"/bots/{self.versions[len(self.versions) // 2].bot_id}",
            "match list": "/matches",
        }
        times = {name: timed(self.get, path) for name, path in pages.items()}
        times["claiming a job"], times["storing a result"] = self.time_a_job()
        return times


def timed(function, *arguments):
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def real_outcome():
    greedy = Entrant("greedy", read_bot(ANCHOR))
    with open_sandbox("none") as sandbox:
        return Outcome.of(play_match(sandbox, MatchSpec(Rules(), [greedy] * 2, 50, b"size")), 1)


def main(*urls):
    outcome = real_outcome()
    stored = len(outcome.replay) + sum(map(len, outcome.reports)) + len(outcome.places)
    print(f"A game between greedy bots is stored in {stored / 100:.0f} bytes (target 400).")
    with tempfile.TemporaryDirectory() as folder:
        arenas = [
            Arena(Settings(data=Path(folder, str(bots)), database_url=url), bots, matches, outcome)
            for (bots, matches), url in zip(SIZES, urls or ("", ""), strict=True)
        ]
        rounds = [[arena.measure() for arena in arenas] for _ in range(ROUNDS)]
        rows = {name: [median(r[i][name] for r in rounds) for i in (0, 1)] for name in rounds[0][0]}
        rows["the fit, read and stored"] = [timed(arena.fit) for arena in arenas]
        rows[f"queueing {SLOTS} matches"] = [timed(arena.fill) for arena in arenas]
    print(f"{'median ms':26}{'100 bots':>10}{'1,000':>10}   (target for the first four: 1.5×)")
    for name, (small, large) in rows.items():
        print(f"{name:26}{small * 1000:10.1f}{large * 1000:10.1f}{large / small:7.2f}×")


if __name__ == "__main__":
    main(*sys.argv[1:])
