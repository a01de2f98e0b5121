"""Claiming, renewing and ending jobs. A result counts once because one lease can end a job."""

from datetime import timedelta
from secrets import token_hex

from sqlalchemy import Select, func, select, update
from sqlalchemy.orm import Session

from raurau_platform.bots.lifecycle import record_verdict
from raurau_platform.jobs.models import Job
from raurau_platform.storage.columns import now
from raurau_sandbox import Verdict

MAX_TRIES = 3
MAX_BACK_OFF = 30
# A slot proves its sandbox again after each outage. A job that still meets this many of them is
# their cause, and would otherwise go round for ever.
MAX_OUTAGES = 20


def due_jobs(lane: str, trusted_only: bool = False) -> Select[Job]:
    query = select(Job).where(Job.lane == lane, Job.lease.is_(None), Job.run_after <= now())
    return (query.where(Job.trusted) if trusted_only else query).order_by(Job.priority, Job.id)


def count_jobs(session: Session, lane: str, running: bool) -> int:
    leased = Job.lease.is_not(None) if running else Job.lease.is_(None)
    return session.execute(select(func.count()).where(Job.lane == lane, leased)).scalar_one()


def count_due(session: Session, lane: str, most: int, trusted_only: bool = False) -> int:
    """How many jobs a slot could claim now, up to `most`. One that is backing off is not due."""
    due = due_jobs(lane, trusted_only).limit(most).subquery()
    return session.execute(select(func.count()).select_from(due)).scalar_one()


def claim(session: Session, lane: str, seconds: float, trusted_only: bool = False) -> Job | None:
    job = session.scalar(due_jobs(lane, trusted_only).limit(1).with_for_update(skip_locked=True))
    if job:
        job.lease, job.leased_until = token_hex(16), now() + timedelta(seconds=seconds)
        if job.match:
            job.match.status = "running"
            job.match.attempt += 1
        elif job.version:
            job.version.message = "Playing a few games in the sandbox."
    return job


def renew(session: Session, lease: str, seconds: float) -> bool:
    """Whether the lease was still held."""
    later = update(Job).values(leased_until=now() + timedelta(seconds=seconds))
    return session.scalar(later.where(Job.lease == lease).returning(Job.id)) is not None


def held_job(session: Session, lease: str) -> Job | None:
    """The job, locked for this transaction, unless the lease has been taken away."""
    return session.scalar(select(Job).where(Job.lease == lease).with_for_update())


def release(job: Job, wait_seconds: float = 0) -> None:
    """Put a job back in the queue."""
    job.lease = job.leased_until = None
    job.run_after = now() + timedelta(seconds=wait_seconds)
    if job.match:
        job.match.status = "queued"


def note_outage(session: Session, job: Job, reason: str) -> None:
    """Something that the job needs was away. That uses none of its tries."""
    job.outages += 1
    if job.outages > MAX_OUTAGES:
        note_failure(session, job, reason)
    else:
        release(job, min(2 ** (job.outages - 1), MAX_BACK_OFF))


def note_failure(session: Session, job: Job, reason: str) -> None:
    job.tries += 1
    if job.tries < MAX_TRIES:
        release(job, job.tries)
        return
    session.delete(job)
    if job.match:
        job.match.status, job.match.failure, job.match.finished_at = "failed", reason, now()
    elif job.version:
        message = f"The arena failed {MAX_TRIES} times to check this upload: {reason}"
        record_verdict(session, job.version, Verdict(False, message, ""))


def expired_jobs() -> Select[Job]:
    return select(Job).where(Job.lease.is_not(None), Job.leased_until < now())


def take_back_expired(session: Session) -> int:
    """This uses a try, since the job may be what kills its workers."""
    jobs = session.scalars(expired_jobs().with_for_update(skip_locked=True)).all()
    for job in jobs:
        note_failure(session, job, "Its worker died or stopped answering.")
    return len(jobs)
