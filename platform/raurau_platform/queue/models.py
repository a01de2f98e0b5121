from datetime import datetime
from typing import Literal

from sqlalchemy import ForeignKey, Index, Text
from sqlalchemy.orm import Mapped, mapped_column

from raurau_platform.storage.columns import Base, now

# Each lane has slots of its own, so checks, runs and matches never wait for each other.
LANES = ("check", "run", "match")
# No job is queued in this lane. Its slots borrow from "match", for a requester who has no slot.
SPARE = "spare"
MAX_TRIES = 3

JobKind = Literal["check", "match", "run", "similarity"]


class Job(Base):
    """Work for a slot. It is deleted when its result is written.

    `kind` picks its handler in `worker/handlers/`, and `lane` the slots that take it.
    """

    __tablename__ = "jobs"
    __table_args__ = (Index(None, "lane", "priority", "id"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    kind: Mapped[JobKind] = mapped_column(Text, server_default="check")
    lane: Mapped[str]
    priority: Mapped[int] = mapped_column(default=0)
    # Who waits for a job of the match lane, such as "tournament:7". Requesters share its slots
    # equally. A ladder's match has none, and gets what they leave.
    requester: Mapped[str | None]
    # The subject. Each kind sets one of these.
    version_id: Mapped[int | None] = mapped_column(ForeignKey("versions.id"))
    match_id: Mapped[int | None] = mapped_column(
        ForeignKey("matches.id", ondelete="CASCADE"), unique=True
    )
    similarity_id: Mapped[int | None] = mapped_column(
        ForeignKey("similarities.id", ondelete="CASCADE")
    )
    run_id: Mapped[int | None] = mapped_column(ForeignKey("runs.id", ondelete="CASCADE"))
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


class WebProcess(Base):
    """A process of the site. It has answered every request that arrived before `done_before`."""

    __tablename__ = "web_processes"

    name: Mapped[str] = mapped_column(primary_key=True)
    done_before: Mapped[datetime]
    # How often the scheduler has looked since it last reported.
    missed: Mapped[int]


class SiteUptime(Base):
    """One row: when the site was last known to take uploads. It has none until the site has run."""

    __tablename__ = "site_uptime"

    id: Mapped[int] = mapped_column(primary_key=True)
    up_until: Mapped[datetime]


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
