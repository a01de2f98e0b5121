from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from raurau_platform.bots.models import Version
from raurau_platform.matches.models import MatchTerms
from raurau_platform.storage.columns import Base, now

RUN_STATUSES = ("queued", "running", "finished", "failed")


class Run(MatchTerms, Base):
    """Games of an author's files against one opponent, which fills all the other seats."""

    __tablename__ = "runs"
    __table_args__ = ({"sqlite_autoincrement": True},)  # a pruned run's id is not used again

    id: Mapped[int] = mapped_column(primary_key=True)
    owner_id: Mapped[int] = mapped_column(ForeignKey("users.id"), index=True)
    opponent_id: Mapped[int] = mapped_column(ForeignKey("versions.id"))
    texts: Mapped[dict[str, Any]] = mapped_column(deferred=True)
    # Where its data files come from, as services/starters.py names it. Empty if it has none.
    source: Mapped[str]
    # A boss fight has no seed: its key is secret, and it ends as soon as it is decided.
    seed: Mapped[str | None]
    key: Mapped[bytes]
    # The run on the same deals that it is compared with. That may have been pruned since.
    previous_id: Mapped[int | None]
    is_clock_cut: Mapped[bool] = mapped_column(default=False)

    status: Mapped[str] = mapped_column(default="queued")
    failure: Mapped[str] = mapped_column(default="")
    # The draft's first fault, as `faults.Fault`. It ends the run.
    fault: Mapped[dict[str, Any] | None]
    # None unless the run measures the draft's habits. See measuring.py.
    coaching: Mapped[dict[str, Any] | None]
    deals_played: Mapped[int] = mapped_column(default=0)
    seconds: Mapped[float] = mapped_column(default=0)
    log_size: Mapped[int] = mapped_column(default=0)
    created_at: Mapped[datetime] = mapped_column(default=now)

    opponent: Mapped[Version] = relationship(lazy="joined", innerjoin=True)

    @property
    def is_active(self) -> bool:
        return self.status in ("queued", "running")

    @property
    def is_boss_fight(self) -> bool:
        return self.seed is None


class RunGame(Base):
    __tablename__ = "run_games"

    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True)
    # From 1, by deal and then rotation, as in a match.
    number: Mapped[int] = mapped_column(primary_key=True)
    score: Mapped[float]
    # The first move, from 1, that is not as in the previous run.
    differs_at: Mapped[int | None]
    # Compressed: a replay of this one game, and the draft's prints and notes.
    data: Mapped[bytes] = mapped_column(deferred=True)


class Victory(Base):
    """An author has beaten a boss."""

    __tablename__ = "victories"

    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True)
    boss: Mapped[str] = mapped_column(primary_key=True)
    won_at: Mapped[datetime] = mapped_column(default=now)
