"""Leases on jobs. A result counts once, because only the current lease can end a job."""

from datetime import timedelta
from secrets import token_hex

from sqlalchemy import Select, func, select, update
from sqlalchemy.orm import Session

from raurau_platform.queue.models import Job
from raurau_platform.storage.columns import now

# More than one author can have waiting, so that nobody can hold up the matches alone.
_RUSH_OF_CHECKS = 11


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


def lane_to_serve(session: Session, own: str) -> str:
    """At a deadline a start waits for hundreds of checks, and then every slot helps with them."""
    is_rush = own != "check" and count_due(session, "check", _RUSH_OF_CHECKS) == _RUSH_OF_CHECKS
    return "check" if is_rush else own


def lease_next(session: Session, lane: str, seconds: float, trusted_only: bool) -> Job | None:
    job = session.scalar(due_jobs(lane, trusted_only).limit(1).with_for_update(skip_locked=True))
    if job:
        job.lease, job.leased_until = token_hex(16), now() + timedelta(seconds=seconds)
    return job


def put_back(job: Job, wait_seconds: float) -> None:
    job.lease = job.leased_until = None
    job.run_after = now() + timedelta(seconds=wait_seconds)


def renew(session: Session, lease: str, seconds: float) -> bool:
    """Whether the lease was still held."""
    later = update(Job).values(leased_until=now() + timedelta(seconds=seconds))
    return session.scalar(later.where(Job.lease == lease).returning(Job.id)) is not None


def held_job(session: Session, lease: str) -> Job | None:
    """The job, locked for this transaction, unless the lease has been taken away."""
    return session.scalar(select(Job).where(Job.lease == lease).with_for_update())


def expired_jobs() -> Select[Job]:
    return select(Job).where(Job.lease.is_not(None), Job.leased_until < now())
