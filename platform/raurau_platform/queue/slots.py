"""The register of live slots."""

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from raurau_platform.queue.models import Slot
from raurau_platform.storage.columns import now


def live_slots(session: Session, lane: str | None = None) -> list[Slot]:
    query = select(Slot).where(Slot.alive_until > now())
    if lane:
        query = query.where(Slot.lane == lane)
    return list(session.scalars(query.order_by(Slot.lane, Slot.name)))


def report_slot(session: Session, name: str, **values: object) -> None:
    """Update a slot's row, or add it again if a long silence had it removed."""
    known = update(Slot).filter_by(name=name).values(**values).returning(Slot.name)
    if session.connection().scalar(known) is None:
        session.add(Slot(name=name, **values))


def remove_dead_slots(session: Session) -> None:
    session.execute(delete(Slot).where(Slot.alive_until <= now()))


def match_slots(session: Session) -> int:
    """How many matches the arena can play at once just now, or 1 while no worker runs."""
    return max(len(live_slots(session, "match")), 1)


def bots_python(session: Session) -> str:
    """The version of Python that uploads are checked on, or nothing while no worker runs."""
    return " or ".join(sorted({slot.python for slot in live_slots(session, "check")} - {""}))
