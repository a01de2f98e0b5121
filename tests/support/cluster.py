"""An arena run by real processes, for tests that break them."""

import os
from collections import Counter
from contextlib import ExitStack, suppress

import psutil
from sqlalchemy import select

from raurau_platform.bots.models import Tally
from raurau_platform.bots.tallies import ladder_games
from raurau_platform.ladders.manage import all_ladders, pause_ladder
from raurau_platform.ladders.totals import read_totals
from raurau_platform.matches.models import Match, Recording
from raurau_platform.queue.models import Job
from raurau_platform.queue.slots import live_slots
from support.processes import RAURAU, Service, is_running, wait_for

LEASE_SECONDS = 4

# It sleeps, so a match lasts long enough to be interrupted without costing CPU.
DAWDLER = """
import time
from raurau.house import GreedyBot

class Dawdler(GreedyBot):
    def on_game_start(self, view):
        time.sleep(0.4)
"""


class Cluster(ExitStack):
    """Starts with its ladders paused, so that only the matches that a test queues are played."""

    def __init__(self, arena, folder, redis=None, sandbox="none", **environment):
        super().__init__()
        self.arena, self.redis, self._folder = arena, redis, folder
        self.services = []
        self._environment = {
            **os.environ,
            "RAURAU_DATA": str(arena.settings.data),
            "RAURAU_DATABASE_URL": arena.settings.database_url,
            "RAURAU_REDIS_URL": redis.url if redis else "",
            "RAURAU_SANDBOX": sandbox,
            "RAURAU_SLOTS": "1",
            "RAURAU_RUN_SLOTS": "1",
            "RAURAU_PORT": "0",
            "RAURAU_LEASE_SECONDS": str(LEASE_SECONDS),
            **environment,
        }
        self.pause(True)
        self.dawdler = arena.active_version(arena.user("dora"), "dawdler", DAWDLER)

    def start(self, *command, program=RAURAU):
        log = self._folder / f"{command[0]}-{len(self.services)}.log"
        service = Service([*program, *command], log, env=self._environment)
        self.services.append(service)
        return self.enter_context(service)

    def output(self):
        return "".join(service.output() for service in self.services)

    def pause(self, paused):
        with self.arena.write() as session:
            for ladder in all_ladders(session):
                pause_ladder(session, ladder, paused)
                ladder.deals = 1

    def match(self, match_id):
        return self.arena.get(Match, match_id)

    def start_a_match(self):
        """A match that is being played, and the slot's process."""
        match_id = self.arena.queue(self.dawdler, "house:greedy")
        wait_for(lambda: self.match(match_id).status == "running", "the match to start")
        return match_id, wait_for(self._playing_slot, "its bots to start")

    def _playing_slot(self):
        with self.arena.read() as session:
            names = [slot.name for slot in live_slots(session) if slot.lane == "match"]
        ours = {process.pid: process for s in self.services for process in s.family()}
        slots = [ours[pid] for name in names if (pid := int(name.rpartition(":")[2])) in ours]
        return next(filter(_has_bots, slots), None)

    def wait_until_finished(self, match_id):
        wait_for(lambda: self.match(match_id).status in ("finished", "failed"), "the match to end")
        match = self.match(match_id)
        assert (match.status, [p.forfeits for p in match.participants]) == ("finished", [0, 0])
        self.assert_counted_once()
        return match

    def job(self, match_id):
        with self.arena.read() as session:
            return session.scalar(select(Job).where(Job.match_id == match_id))

    def assert_counted_once(self):
        """Every total is what the finished matches add up to."""
        with self.arena.write() as session:
            finished = session.scalars(select(Match).where(Match.status == "finished")).all()
            assert sorted(session.scalars(select(Recording.match_id))) == sorted(
                match.id for match in finished
            )
            for ladder in all_ladders(session):
                games, pairs = _add_up(m for m in finished if m.ladder_id == ladder.id)
                tallies = select(Tally).where(Tally.name == ladder_games(ladder.id))
                assert {t.version_id: t.value for t in session.scalars(tallies)} == games
                totals = read_totals(session, ladder).values()
                assert sum(t.games + t.a_forfeits + t.b_forfeits for t in totals) == pairs


def _add_up(matches):
    games, pairs = Counter(), 0
    for match in matches:
        versions = [seat.version_id for seat in match.participants]
        games.update(dict.fromkeys(versions, match.games))
        pairs += match.games * sum(a < b for a in versions for b in versions)
    return games, pairs


def assert_all_end(processes):
    wait_for(lambda: not any(map(is_running, processes)), "the processes to end", 30)


def _has_bots(slot):
    """Bots are the children of the slot's fork server."""
    with suppress(psutil.NoSuchProcess):
        return is_running(slot) and any(server.children() for server in slot.children())
