"""Counts of outages. They are stored, since the site reports those of other machines' workers."""

from typing import Literal, get_args

from sqlalchemy import select
from sqlalchemy.orm import Session

from raurau_platform.queue.models import OutageCount
from raurau_platform.storage.database import add_up

Cause = Literal["sandbox", "database", "worker"]


def count_outage(session: Session, cause: Cause, jobs: int = 1) -> None:
    """Add to an outage's count. Call it last in a transaction, since all slots share its row."""
    add_up(session, OutageCount, [{"cause": cause, "jobs": jobs}])


def outage_counts(session: Session) -> dict[str, int]:
    counted = {row.cause: row.jobs for row in session.scalars(select(OutageCount))}
    return dict.fromkeys(get_args(Cause), 0) | counted
