"""Leasing jobs to slots. A result counts once, because only the current lease can end a job."""

from datetime import timedelta
from secrets import token_hex

from sqlalchemy import Select, false, func, select, update
from sqlalchemy.orm import Session

from raurau_platform.queue.models import SPARE, Job
from raurau_platform.queue.slots import live_slots
from raurau_platform.storage.columns import now

# More than one author can have waiting, so that nobody can hold up the matches alone.
_CHECKS_IN_A_RUSH = 11
# A requester gets a spare slot after so long without any. A ladder match gives way sooner.
_PATIENCE = timedelta(seconds=3)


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
    """The lane that a slot of the lane `own` should take its next job from.

    At a deadline a tournament's start waits for hundreds of checks, so then the match slots help.
    """
    is_rush = own == "match" and count_due(session, "check", _CHECKS_IN_A_RUSH) == _CHECKS_IN_A_RUSH
    return "check" if is_rush else own


def jobs_for_slot(session: Session, lane: str, trusted_only: bool = False) -> Select[Job]:
    """The jobs that a free slot of this lane should choose from, the next one first."""
    if lane not in ("match", SPARE):
        return due_jobs(lane, trusted_only)
    due = due_jobs("match", trusted_only)
    if requester := _next_requester(session, due, for_spare=lane == SPARE):
        return due.where(Job.requester == requester)
    return due.where(false()) if lane == SPARE else due


def _next_requester(session: Session, due: Select[Job], for_spare: bool) -> str | None:
    """Whoever holds the fewest slots, and of those the one whose last turn is longest ago."""
    requested = Job.requester.is_not(None)
    held = select(Job.requester, func.count(Job.lease)).where(requested).group_by(Job.requester)
    turns = due.with_only_columns(Job.requester, func.max(Job.run_after)).where(requested)
    waiting = session.execute(turns.order_by(None).group_by(Job.requester)).all()
    if not waiting:
        return None
    slots_of = dict(session.execute(held).all())
    slots, since, requester = min((slots_of.get(who, 0), since, who) for who, since in waiting)
    is_left_out = not slots and since <= now() - _PATIENCE
    return str(requester) if is_left_out or not for_spare else None


def is_in_the_way(session: Session, job: Job) -> bool:
    """Whether more jobs with a better priority than this running one wait than slots are idle."""
    waiting = due_jobs(job.lane).where(Job.priority < job.priority).subquery()
    count = session.execute(select(func.count()).select_from(waiting)).scalar_one()
    if not count:
        return False
    slots = sum(bool(slot.sandbox) for slot in live_slots(session, job.lane))
    return count > slots - count_jobs(session, job.lane, running=True)


def lease_next(session: Session, lane: str, seconds: float, trusted_only: bool) -> Job | None:
    first = jobs_for_slot(session, lane, trusted_only).limit(1).with_for_update(skip_locked=True)
    job = session.scalar(first)
    if job is None:
        return None
    job.lease, job.leased_until = token_hex(16), now() + timedelta(seconds=seconds)
    job.lane = lane  # so that each lane's running jobs count its own busy slots
    if job.requester and (following := session.scalar(first)):
        following.run_after = now()  # which sends the requester to the back of the line
    return job


def put_back(job: Job, wait_seconds: float) -> None:
    job.lease = job.leased_until = None
    if job.lane == SPARE:
        job.lane = "match"
    job.run_after = now() + timedelta(seconds=wait_seconds)


def renew(session: Session, lease: str, seconds: float) -> bool:
    """Extend a lease, and say whether it was still held."""
    later = update(Job).values(leased_until=now() + timedelta(seconds=seconds))
    return session.scalar(later.where(Job.lease == lease).returning(Job.id)) is not None


def held_job(session: Session, lease: str) -> Job | None:
    """The job, locked for this transaction, unless the lease has been taken away."""
    return session.scalar(select(Job).where(Job.lease == lease).with_for_update())


def expired_jobs() -> Select[Job]:
    return select(Job).where(Job.lease.is_not(None), Job.leased_until < now())
