"""Who has lately used how much, for fair shares and the status page."""

from collections.abc import Mapping
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, delete, func, select
from sqlalchemy.orm import Session

from raurau_platform.queue.models import UsageMinute
from raurau_platform.storage.columns import now
from raurau_platform.storage.database import add_up

GAMES = "games"
# These are followed by an id, and count slot seconds.
USER = "user:"
LADDER = "ladder:"
RUNS = "runs:"

_KEPT_MINUTES = 60


def add(session: Session, values: Mapping[str, float]) -> None:
    rows = [{"name": name, "minute": _minute(0), "value": value} for name, value in values.items()]
    add_up(session, UsageMinute, rows)


def by_id(session: Session, prefix: str, minutes: int) -> dict[int, float]:
    query = select(UsageMinute.name, func.sum(UsageMinute.value)).group_by(UsageMinute.name)
    rows = session.execute(query.where(UsageMinute.name.startswith(prefix), _within(minutes)))
    return {int(name.removeprefix(prefix)): used for name, used in rows}


def total(session: Session, name: str, minutes: int) -> float:
    query = select(func.sum(UsageMinute.value)).where(UsageMinute.name == name, _within(minutes))
    return session.scalar(query) or 0.0


def per_minute(session: Session, name: str, minutes: int) -> float:
    query = select(func.sum(UsageMinute.value), func.min(UsageMinute.minute))
    used, since = session.execute(query.where(UsageMinute.name == name, _within(minutes))).one()
    return used / max((now() - since) / timedelta(minutes=1), 1) if used else 0.0


def remove_old(session: Session) -> None:
    session.execute(delete(UsageMinute).where(~_within(_KEPT_MINUTES)))


def _minute(ago: int) -> datetime:
    return now().replace(second=0, microsecond=0) - timedelta(minutes=ago)


def _within(minutes: int) -> ColumnElement[bool]:
    return UsageMinute.minute >= _minute(minutes)
