"""Claiming a job, putting it back and giving it up. Its handler tells its subject of each."""

from sqlalchemy.orm import Session

from raurau_platform.queue.jobs import expired_jobs, held_job, is_in_the_way, lease_next, put_back
from raurau_platform.queue.models import MAX_TRIES, Job
from raurau_platform.queue.outages import Cause, count_outage
from raurau_platform.worker.handlers import HANDLERS

MAX_BACK_OFF = 30
# A slot runs its sandbox's self-test after each outage. A job that still meets this many is
# probably causing them, and would otherwise be retried for ever.
MAX_OUTAGES = 20


def claim(session: Session, lane: str, seconds: float, trusted_only: bool = False) -> Job | None:
    while job := lease_next(session, lane, seconds, trusted_only):
        if HANDLERS[job.kind].begin(session, job):
            return job
    return None


def release(session: Session, job: Job, wait_seconds: float = 0) -> None:
    put_back(job, wait_seconds)
    HANDLERS[job.kind].put_back(session, job)


def give_way(session: Session, lease: str) -> None:
    """Put a job back if nobody waits for it, and it keeps a slot from one that somebody does."""
    job = held_job(session, lease)
    if job and HANDLERS[job.kind].can_give_way(session, job) and is_in_the_way(session, job):
        release(session, job)


def note_outage(session: Session, job: Job, cause: Cause, reason: str) -> None:
    """Put a job back because something that it needs was away. That uses none of its tries."""
    job.outages += 1
    if job.outages > MAX_OUTAGES:
        note_failure(session, job, reason)
    else:
        release(session, job, min(2 ** (job.outages - 1), MAX_BACK_OFF))
    count_outage(session, cause)


def note_failure(session: Session, job: Job, reason: str) -> None:
    job.tries += 1
    if job.tries < MAX_TRIES:
        release(session, job, job.tries)
        return
    session.delete(job)
    HANDLERS[job.kind].give_up(session, job, reason)


def take_back_expired(session: Session) -> int:
    """Requeue jobs whose lease ran out. That uses a try, since a job may be what kills workers."""
    jobs = session.scalars(expired_jobs().with_for_update(skip_locked=True)).all()
    for job in jobs:
        note_failure(session, job, "Its worker died or stopped answering.")
    if jobs:
        count_outage(session, "worker", len(jobs))
    return len(jobs)
