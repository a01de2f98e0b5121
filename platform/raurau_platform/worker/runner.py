"""One slot: it claims a job, keeps its lease, and writes the result. Celery or a loop calls it."""

import logging
import os
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from sqlalchemy import delete
from sqlalchemy.orm import Session

from raurau_platform.core.errors import Refused
from raurau_platform.core.settings import Settings
from raurau_platform.policy.arena import the_arena
from raurau_platform.queue import jobs
from raurau_platform.queue.models import SPARE, Job, Slot
from raurau_platform.queue.slots import report_slot
from raurau_platform.storage.columns import now
from raurau_platform.storage.database import UNAVAILABLE
from raurau_platform.storage.watch import DatabaseWatch
from raurau_platform.worker import claims
from raurau_platform.worker.connection import SlotDatabase
from raurau_platform.worker.handlers import HANDLERS
from raurau_platform.worker.handlers.base import Work
from raurau_platform.worker.sandbox import SlotSandbox
from raurau_sandbox import Outage

log = logging.getLogger(__name__)

Ending = Callable[[Session, Job], None]

_POLL_SECONDS = 0.2
_SPARE_POLL_SECONDS = 1
# Where each look needs a new connection.
_CROWDED_POLL_SECONDS = 2
_UNREADABLE = "The database kept failing to give its bots' code."


class LeaseLost(Exception):
    """The job has been called off, or has gone back to the queue."""


class Runner:
    def __init__(self, settings: Settings, lane: str) -> None:
        self.name = f"{socket.gethostname()}:{os.getpid()}"
        self.lane = lane
        self._lease_seconds = settings.lease_seconds
        self._report_healthy = settings.report_healthy
        self._database = SlotDatabase(settings)
        self._watch = DatabaseWatch(log)
        with self._database.read() as session:
            label = the_arena(session).label
        self._database.give_back()
        self._sandbox = SlotSandbox(settings, label, lane)
        self._has_polled = False
        self._lease: str | None = None
        self._last_claim: str | None = None
        self._lost_lease: str | None = None
        self._stopping = threading.Event()
        self._beating = threading.Lock()  # or an older beat could overwrite a newer one
        self._heartbeat = threading.Thread(target=self._beat_until_stopped, daemon=True)

    def __enter__(self) -> "Runner":
        # Building a sandbox can take minutes. The upload page says so, from the check slot's row,
        # but a match slot with no sandbox yet would have only house bots queued for it.
        if self.lane == "match":
            self._sandbox.maintain()
        self._heartbeat.start()
        self._sandbox.maintain()
        with self._watch:
            self._beat()
        return self

    def __exit__(self, *error: object) -> None:
        self._stopping.set()
        self._heartbeat.join(5)
        self._sandbox.close()
        with suppress(*UNAVAILABLE), self._database.write() as session:
            if self._last_claim and (job := jobs.held_job(session, self._last_claim)):
                claims.release(session, job)
            session.execute(delete(Slot).where(Slot.name == self.name))
        self._database.close()

    def run_one(self) -> bool:
        """Do the next job of this lane, and say whether there was one."""
        self._has_polled = True
        self._sandbox.maintain()
        job = None
        with self._watch:
            job = self._claim()
        if job is None or job.lease is None:
            self._database.give_back()
            return False
        self._lease = job.lease
        try:
            self._end(job.lease, self._attempt(job))
        except LeaseLost:
            log.info("%s was called off, or is back in the queue.", _subject(job))
        except Exception as error:
            self._fail(job.lease, _failure(job, error))
        self._lease = None  # not on SystemExit: it is renewed until `__exit__`
        return True

    def rest(self) -> None:
        """Pause before looking for a job again. Under Celery a message wakes the slot instead."""
        usual = _SPARE_POLL_SECONDS if self.lane == SPARE else _POLL_SECONDS
        time.sleep(_CROWDED_POLL_SECONDS if self._database.is_crowded else usual)

    def wait_until_needed(self) -> None:
        """Return once there is a job for this slot. Until it is entered, it needs no sandbox."""
        while True:
            with self._watch, self._read_briefly() as session:
                if session.scalar(jobs.jobs_for_slot(session, self.lane).limit(1)):
                    return
            self.rest()

    def _claim(self) -> Job | None:
        trusted_only = self._sandbox.sandbox is None
        # Look first: on SQLite an idle slot would otherwise keep taking the write lock.
        with self._database.read() as session:
            lane = self.lane if trusted_only else jobs.lane_to_serve(session, self.lane)
            if session.scalar(jobs.jobs_for_slot(session, lane, trusted_only).limit(1)) is None:
                return None
        with self._database.write() as session:
            job = claims.claim(session, lane, self._lease_seconds, trusted_only)
            # Before the commit, so that `__exit__` finds the job whenever a signal comes.
            self._last_claim = job.lease if job else None
            return job

    def _attempt(self, job: Job) -> Ending:
        try:
            work = Work(self._read_briefly, self._sandbox.for_house_bots(), self._require_lease)
            store = HANDLERS[job.kind].run(work, job)
        except UNAVAILABLE:
            return lambda session, held: claims.note_outage(session, held, "database", _UNREADABLE)
        except Outage as error:
            cause = str(error)
            log.warning("%s is put back, through no fault of a bot: %s", _subject(job), cause)
            self._sandbox.give_up(cause)
            return lambda session, held: claims.note_outage(session, held, "sandbox", cause)

        def finish(session: Session, held: Job) -> None:
            session.delete(held)
            store(session)

        return finish

    @contextmanager
    def _read_briefly(self) -> Iterator[Session]:
        with self._database.read() as session:
            yield session
        self._database.give_back()

    def _end(self, lease: str, ending: Ending) -> None:
        """Store how a job ended. If the database is away or full, wait, so no work is lost."""
        while True:
            with self._watch, self._database.write() as session:
                if job := jobs.held_job(session, lease):
                    ending(session, job)
            if self._watch.is_up:
                return
            time.sleep(1)

    def _fail(self, lease: str, ending: Ending) -> None:
        """Store a failure, and never raise: under Celery its lease would be renewed for ever."""
        try:
            self._end(lease, ending)
        except Exception:
            log.exception("The failure could not be noted either, so the lease is left to run out.")

    def _require_lease(self) -> None:
        if self._lost_lease == self._lease:
            raise LeaseLost

    def _beat_until_stopped(self) -> None:
        watch = DatabaseWatch(log, quiet=True)
        while not self._stopping.is_set():
            try:
                with watch:
                    self._beat()
            except Exception:  # a slot with no heartbeat would lose every lease from now on
                log.exception("A heartbeat failed, and is tried again.")
            pause = self._lease_seconds / 4
            self._stopping.wait(pause if self._database.is_crowded else min(pause, 2))

    def _beat(self) -> None:
        with self._beating, self._database.write() as session:
            lease, sandbox = self._lease, self._sandbox.sandbox
            if lease and sandbox:
                claims.give_way(session, lease)
            if lease and not jobs.renew(session, lease, self._lease_seconds):
                self._lost_lease = lease
            report_slot(
                session,
                self.name,
                lane=self.lane,
                sandbox=sandbox.name if sandbox else "",
                description=sandbox.description if sandbox else "",
                python=self._sandbox.python,
                problem=self._sandbox.problem,
                busy=lease is not None,
                alive_until=now() + timedelta(seconds=self._lease_seconds),
            )
        self._database.give_back()
        if sandbox and self._has_polled:
            self._report_healthy()


def _subject(job: Job) -> str:
    return HANDLERS[job.kind].describe(job)


def _failure(job: Job, error: Exception) -> Ending:
    log.error("%s failed on try %d.", _subject(job), job.tries + 1, exc_info=error)
    # The reason is public, and an unforeseen error's text could hold anything.
    unforeseen = f"The arena hit an error ({type(error).__name__}). The worker's log has more."
    reason = str(error) if isinstance(error, Refused) else unforeseen
    return lambda session, held: claims.note_failure(session, held, reason)
