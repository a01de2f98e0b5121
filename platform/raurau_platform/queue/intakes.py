"""The register of the site's processes, by which a start waits for the requests that they hold.

Each says how far it has got, not what it holds. So one that cannot write holds a start up too.
"""

from datetime import datetime

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from raurau_platform.queue.models import Intake


def report(session: Session, name: str, cleared_until: datetime) -> None:
    session.merge(Intake(name=name, cleared_until=cleared_until, missed=0))


def close(session: Session, name: str) -> None:
    session.execute(delete(Intake).where(Intake.name == name))


def has_cleared(session: Session, moment: datetime) -> bool:
    """Whether every request that arrived by then has been stored or refused."""
    return session.scalar(select(Intake.name).where(Intake.cleared_until <= moment)) is None


def forget_silent(session: Session, calls: int) -> None:
    """Silence is counted in calls, so the time for which nobody could write is no part of it."""
    session.execute(update(Intake).values(missed=Intake.missed + 1))
    session.execute(delete(Intake).where(Intake.missed > calls))
