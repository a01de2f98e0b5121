"""The scheduler's recurring duties. Each is safe to run twice at once, as by two schedulers."""

import logging
import threading
import time
from collections.abc import Callable
from datetime import timedelta
from random import Random

from sqlalchemy.orm import Session

from raurau_platform.accounts.submissions import remove_old_submissions
from raurau_platform.core.settings import Settings
from raurau_platform.ladders.fitting import is_stale, refit
from raurau_platform.ladders.manage import all_ladders
from raurau_platform.ladders.queueing import fill_ladders
from raurau_platform.matches.recordings import prune_recordings
from raurau_platform.policy.arena import the_arena
from raurau_platform.queue import usage, web_processes
from raurau_platform.queue.slots import remove_dead_slots
from raurau_platform.runs.queueing import remove_old_runs
from raurau_platform.services.tournaments import advance_tournaments
from raurau_platform.storage.columns import now
from raurau_platform.storage.database import UNAVAILABLE, Database, writing
from raurau_platform.storage.watch import DatabaseWatch
from raurau_platform.worker import claims
from raurau_sandbox import MB

log = logging.getLogger(__name__)

Duty = Callable[[Session], None]

# A duty rests at least this many times as long as it ran, so that it cannot take over a core.
_REST_FACTOR = 4
# The site reports once a second, but less often while its processes are flooded.
_MIN_SILENT_SECONDS = 10


class Scheduler:
    def __init__(self, settings: Settings, database: Database) -> None:
        self._settings, self._database = settings, database
        self._rng = Random()
        self._idle_until = 0.0
        self._reachable_since: float | None = None
        self.duties: list[tuple[Duty, float]] = [
            (advance_tournaments, 0.5),
            (self.fill, 0.2),
            (self.fit, 1),
            (self.take_back_jobs, 1),
            (self.remove_dead_web_processes, 1),
            (self.tidy, 60),
            (self.report_alive, settings.lease_seconds / 4),
        ]

    def run(self) -> None:
        """Run each duty in its own thread, so that a long fit holds up no match. Never returns."""
        for duty, seconds in self.duties:
            threading.Thread(target=self._repeat, args=(duty, seconds), daemon=True).start()
        threading.Event().wait()

    def fill(self, session: Session) -> None:
        if time.monotonic() >= self._idle_until and not fill_ladders(session, self._rng):
            self._idle_until = time.monotonic() + 1
        self._settings.report_healthy()

    def fit(self, session: Session) -> None:
        for ladder in all_ladders(session):
            if is_stale(session, ladder, self._settings):
                refit(session, ladder, self._settings)

    def take_back_jobs(self, session: Session) -> None:
        """Requeue dead slots' jobs. After a database outage, slots get a lease's time to report."""
        try:
            with writing(session):
                self._reachable_since = self._reachable_since or time.monotonic()
                if time.monotonic() - self._reachable_since < self._settings.lease_seconds:
                    return
                count = claims.take_back_expired(session)
        except UNAVAILABLE:
            self._reachable_since = None
            raise
        if count:
            log.warning("Took back %d job(s) from workers that stopped answering.", count)

    def remove_dead_web_processes(self, session: Session) -> None:
        """Remove killed web processes from the register, so that they stop holding up starts."""
        with writing(session):
            web_processes.remove_silent(
                session, max(self._settings.lease_seconds, _MIN_SILENT_SECONDS)
            )

    def tidy(self, session: Session) -> None:
        with writing(session):
            remove_dead_slots(session)
            remove_old_submissions(session)
            remove_old_runs(session)
            usage.remove_old(session)
            if pruned := prune_recordings(session, self._settings.replay_mb * MB):
                log.info("Pruned the replays and logs of %d old matches.", pruned)

    def report_alive(self, session: Session) -> None:
        """Record that a scheduler is running, for the status page."""
        with writing(session):
            lease = timedelta(seconds=self._settings.lease_seconds)
            the_arena(session).scheduler_alive_until = now() + lease

    def _repeat(self, duty: Duty, seconds: float) -> None:
        watch = DatabaseWatch(log, quiet=duty != self.take_back_jobs)
        while True:
            start = time.thread_time()
            try:
                with watch, self._database.read() as session:
                    duty(session)
            except Exception:
                log.exception("The scheduler's duty %s failed, and is tried again.", duty.__name__)
                time.sleep(5)
            time.sleep(max(seconds, _REST_FACTOR * (time.thread_time() - start)))
