from datetime import datetime

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from raurau_platform.storage.columns import Base, now

# Checks have slots of their own, so an upload never waits behind a match.
LANES = ("check", "match")


class Job(Base):
    """A check, a match or a step of a similarity report. It goes when its result is written."""

    __tablename__ = "jobs"
    __table_args__ = (Index(None, "lane", "priority", "id"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    lane: Mapped[str]
    priority: Mapped[int] = mapped_column(default=0)
    version_id: Mapped[int | None] = mapped_column(ForeignKey("versions.id"))
    match_id: Mapped[int | None] = mapped_column(
        ForeignKey("matches.id", ondelete="CASCADE"), unique=True
    )
    similarity_id: Mapped[int | None] = mapped_column(
        ForeignKey("similarities.id", ondelete="CASCADE")
    )
    # It runs house bots only, and so needs no sandbox.
    trusted: Mapped[bool] = mapped_column(default=False)
    run_after: Mapped[datetime] = mapped_column(default=now)
    # New at each claim. Only the slot that knows it may write the result.
    lease: Mapped[str | None] = mapped_column(unique=True)
    leased_until: Mapped[datetime | None]
    tries: Mapped[int] = mapped_column(default=0)
    outages: Mapped[int] = mapped_column(default=0)


class Slot(Base):
    """A live worker process. It has a proven `sandbox`, or else a `problem`."""

    __tablename__ = "slots"

    name: Mapped[str] = mapped_column(primary_key=True)
    lane: Mapped[str]
    sandbox: Mapped[str]
    description: Mapped[str]
    # The version that bots run on. Only the slots that check uploads find it out.
    python: Mapped[str] = mapped_column(default="", server_default="")
    problem: Mapped[str]
    busy: Mapped[bool]
    alive_until: Mapped[datetime]


class Intake(Base):
    """A process of the site. It has dealt with all that arrived before `cleared_until`."""

    __tablename__ = "intakes"

    name: Mapped[str] = mapped_column(primary_key=True)
    cleared_until: Mapped[datetime]
    # How often the scheduler has looked since it last reported.
    missed: Mapped[int]


class UsageMinute(Base):
    """Slot seconds or games in one minute of the last hour."""

    __tablename__ = "meters"

    name: Mapped[str] = mapped_column(primary_key=True)
    minute: Mapped[datetime] = mapped_column(primary_key=True)
    value: Mapped[float]


class OutageCount(Base):
    """How often a job has been put back because `cause` was away, since the arena began."""

    __tablename__ = "outage_counts"

    cause: Mapped[str] = mapped_column(primary_key=True)
    jobs: Mapped[int]
