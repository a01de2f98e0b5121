"""How the arena is doing, for the status page and the API."""

from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from raurau_platform.matches.models import Match
from raurau_platform.policy.arena import the_arena
from raurau_platform.queue import usage
from raurau_platform.queue.jobs import count_jobs
from raurau_platform.queue.models import SPARE, Slot
from raurau_platform.queue.slots import live_slots
from raurau_platform.storage.columns import now

_MINUTES = 5


@dataclass(frozen=True)
class Status:
    slots: list[Slot]
    queued_checks: int
    queued_matches: int
    running_matches: int
    games_per_minute: float
    failures: list[Match]
    problem: str | None
    scheduler_running: bool


def arena_status(session: Session) -> Status:
    failed = select(Match).where(Match.status == "failed").order_by(Match.id.desc()).limit(10)
    return Status(
        slots=live_slots(session),
        queued_checks=count_jobs(session, "check", running=False),
        queued_matches=count_jobs(session, "match", running=False),
        running_matches=sum(count_jobs(session, lane, running=True) for lane in ("match", SPARE)),
        games_per_minute=usage.per_minute(session, usage.GAMES, _MINUTES),
        failures=list(session.scalars(failed)),
        problem=why_uploads_wait(session),
        scheduler_running=is_scheduler_running(session),
    )


def is_scheduler_running(session: Session) -> bool:
    alive_until = the_arena(session).scheduler_alive_until
    return alive_until is not None and alive_until > now()


def has_worker(session: Session, lane: str) -> bool:
    """Whether a slot of this lane is alive and has a sandbox, and so can play uploaded bots."""
    return any(slot.sandbox for slot in live_slots(session, lane))


def why_uploads_wait(session: Session) -> str | None:
    """The cause and the cure, if no worker can check an upload just now."""
    slots = live_slots(session, "check")
    if any(slot.sandbox for slot in slots):
        return None
    return slots[0].problem if slots else "No worker is running. Uploads wait until one is."


def why_runs_wait(session: Session) -> str | None:
    """The cause, if no worker can play a run just now."""
    if has_worker(session, "run"):
        return None
    return "No worker can play runs just now. This one waits until one can."


def why_matches_wait(session: Session) -> str | None:
    """The cause, if no upload can get a match on a ladder just now."""
    if not is_scheduler_running(session):
        return "No scheduler is running. Matches and ratings wait until one is."
    if not has_worker(session, "match"):
        return "No worker can play its matches just now. They wait until one can."
    return None
