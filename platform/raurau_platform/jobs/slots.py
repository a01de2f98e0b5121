"""The register of live slots, and how many of them a machine can take."""

import os

import psutil
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from raurau_platform.jobs.models import Slot
from raurau_platform.settings import Settings
from raurau_platform.storage.columns import now
from raurau_sandbox import MB

# A slot's own process, and the largest table of the default ladders.
_REFEREE_MB = 150
_SEATS = 4
# For the system, the site and the slot that checks uploads.
_RESERVE_MB = 1024


def live_slots(session: Session, lane: str | None = None) -> list[Slot]:
    query = select(Slot).where(Slot.alive_until > now())
    if lane:
        query = query.where(Slot.lane == lane)
    return list(session.scalars(query.order_by(Slot.lane, Slot.name)))


def forget_dead_slots(session: Session) -> None:
    session.execute(delete(Slot).where(Slot.alive_until <= now()))


def slots_to_start(settings: Settings) -> int:
    cores, memory_mb = len(os.sched_getaffinity(0)), psutil.virtual_memory().total // MB
    return settings.slots or slots_that_fit(cores, memory_mb, settings.bot_memory_mb)


def slots_that_fit(cores: int, memory_mb: int, bot_memory_mb: int) -> int:
    """One a core, as one bot of a match thinks at a time, if every seat can fill its memory."""
    by_memory = (memory_mb - _RESERVE_MB) // (_REFEREE_MB + _SEATS * bot_memory_mb)
    return max(min(cores, by_memory), 1)
