"""What claiming, putting back and giving up a job mean for its match or its upload."""

from sqlalchemy.orm import Session

from raurau_platform.bots.models import Version
from raurau_platform.matches.models import Match
from raurau_platform.matches.queueing import drop_if_called_off
from raurau_platform.queue.jobs import (
    expired_jobs,
    lease_next,
    put_back,
)
from raurau_platform.queue.models import Job
from raurau_platform.queue.outages import Cause, count_outage
from raurau_platform.services.lifecycle import record_verdict
from raurau_platform.storage.columns import now
from raurau_platform.tournaments.models import Similarity
from raurau_sandbox import Verdict

MAX_TRIES = 3


MAX_BACK_OFF = 30


# A slot runs its sandbox's self-test after each outage. A job that still meets this many is
# probably causing them, and would otherwise be retried for ever.
MAX_OUTAGES = 20


def claim(session: Session, lane: str, seconds: float, trusted_only: bool = False) -> Job | None:
    job = lease_next(session, lane, seconds, trusted_only)
    if job and job.match_id:
        match = session.get_one(Match, job.match_id)
        if drop_if_called_off(session, match):
            return claim(session, lane, seconds, trusted_only)
        match.status = "running"
        match.attempt += 1
    elif job and job.version_id:
        session.get_one(Version, job.version_id).message = "Playing a few games in the sandbox."
    return job


def release(session: Session, job: Job, wait_seconds: float = 0) -> None:
    put_back(job, wait_seconds)
    if job.match_id:
        session.get_one(Match, job.match_id).status = "queued"


def note_outage(session: Session, job: Job, cause: Cause, reason: str) -> None:
    """Something that the job needs was away. That uses none of its tries."""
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
    if job.match_id:
        match = session.get_one(Match, job.match_id)
        match.status, match.failure, match.finished_at = "failed", reason, now()
    elif job.similarity_id:
        session.get_one(Similarity, job.similarity_id).failure = reason
    else:
        message = f"The arena failed {MAX_TRIES} times to check this upload: {reason}"
        record_verdict(
            session, session.get_one(Version, job.version_id), Verdict(False, message, "")
        )


def take_back_expired(session: Session) -> int:
    """This uses a try, since the job may be what kills its workers."""
    jobs = session.scalars(expired_jobs().with_for_update(skip_locked=True)).all()
    for job in jobs:
        note_failure(session, job, "Its worker died or stopped answering.")
    if jobs:
        count_outage(session, "worker", len(jobs))
    return len(jobs)
