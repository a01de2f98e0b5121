"""The register of the site's processes, by which a tournament's start waits for uploads.

Each process reports the time before which it has answered every request. One that cannot write its
report falls behind, and so holds a start up too. So does a site that is down: once it is back,
`tournaments.downtime` moves the deadline.
"""

from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, delete, func, select, update
from sqlalchemy.orm import Session

from raurau_platform.queue.models import SiteUptime, WebProcess
from raurau_platform.storage.database import lock

# Each process reports once a second. After a longer silence, none was serving.
_LONGEST_SILENCE = timedelta(seconds=2)


def report(session: Session, name: str, done_before: datetime) -> None:
    session.merge(WebProcess(name=name, done_before=done_before, missed=0))


def up_until(session: Session) -> datetime | None:
    """When the site was last known to be up. It locks the register for this transaction."""
    lock(session, "web processes")
    return session.scalar(select(SiteUptime.up_until))


def note_uptime(session: Session, moment: datetime) -> None:
    session.merge(SiteUptime(id=1, up_until=max(moment, up_until(session) or moment)))


def end_downtime(session: Session, moment: datetime) -> datetime | None:
    """For a process that was away until `moment`: since when all were, or None if one served.

    The downtime began with the first request that a process took and did not answer.
    """
    last_up = up_until(session)
    first_lost = session.scalar(select(func.min(WebProcess.done_before)))
    if last_up is None or (first_lost and moment - last_up <= _LONGEST_SILENCE):
        return None
    session.execute(delete(WebProcess))  # or the same loss would count again
    return min(last_up, first_lost or last_up)


def close(session: Session, name: str) -> None:
    _remove(session, WebProcess.name == name)


def requests_done_before(session: Session, moment: datetime) -> bool:
    """Whether every request that arrived by this moment has been stored or refused."""
    behind = select(WebProcess.done_before).where(WebProcess.done_before <= moment)
    down = select(SiteUptime.up_until).where(SiteUptime.up_until <= moment)
    return session.scalar(behind.union(down)) is None


def remove_silent(session: Session, calls: int) -> None:
    """Remove the processes that have not reported during so many calls of this function.

    Counting calls, not seconds, leaves out any time in which the database took no writes.
    """
    _remove(session, WebProcess.missed >= calls)
    session.execute(update(WebProcess).values(missed=WebProcess.missed + 1))


def _remove(session: Session, which: ColumnElement[bool]) -> None:
    """Remove processes. Unless another one serves on, the site is down since their last answer."""
    last_up = up_until(session)
    removed = session.scalars(delete(WebProcess).where(which).returning(WebProcess.done_before))
    if (first_lost := min(removed, default=None)) and last_up:
        session.execute(update(SiteUptime).values(up_until=min(last_up, first_lost)))
