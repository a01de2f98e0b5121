from datetime import datetime

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, WriteOnlyMapped, mapped_column, relationship

from raurau_platform.bots.models import Version
from raurau_platform.matches.models import Match, MatchTerms
from raurau_platform.stats.rating import is_provisional
from raurau_platform.storage.columns import Base, now


class Ladder(MatchTerms, Base):
    """Every active version plays on every ladder. `share` weighs its claim to worker time."""

    __tablename__ = "ladders"

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(unique=True)
    share: Mapped[int]
    paused: Mapped[bool] = mapped_column(default=False)

    matches: WriteOnlyMapped[Match] = relationship(backref="ladder")


class Pair(Base):
    """All results between two versions, a < b: all that the fit reads. See `rating.PairTotal`."""

    __tablename__ = "pairs"
    __table_args__ = (Index(None, "ladder_id", "b"),)

    ladder_id: Mapped[int] = mapped_column(ForeignKey("ladders.id"), primary_key=True)
    a: Mapped[int] = mapped_column(ForeignKey("versions.id"), primary_key=True)
    b: Mapped[int] = mapped_column(ForeignKey("versions.id"), primary_key=True)
    games: Mapped[int]
    points: Mapped[float]
    spread: Mapped[float]


class Standing(Base):
    """A version's rating at the last fit. `rank` is empty for a version that was not active."""

    __tablename__ = "standings"
    __table_args__ = (Index(None, "ladder_id", "rank"),)

    ladder_id: Mapped[int] = mapped_column(ForeignKey("ladders.id"), primary_key=True)
    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), primary_key=True)
    rank: Mapped[int | None]
    best_rank: Mapped[int]
    worst_rank: Mapped[int]
    elo: Mapped[float]
    low: Mapped[float]
    high: Mapped[float]
    field_error: Mapped[float]
    games: Mapped[int]
    resting: Mapped[bool]
    # The Elo gained over the bot's previous rated version, if it has one.
    trend: Mapped[float | None]

    ladder: Mapped[Ladder] = relationship()
    version: Mapped[Version] = relationship()

    @property
    def provisional(self) -> bool:
        return is_provisional(self.field_error)


class RatingPoint(Base):
    """A point of a rating chart."""

    __tablename__ = "rating_points"
    __table_args__ = (Index(None, "version_id", "ladder_id"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    ladder_id: Mapped[int] = mapped_column(ForeignKey("ladders.id"))
    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"))
    at: Mapped[datetime] = mapped_column(default=now)
    elo: Mapped[float]
    low: Mapped[float]
    high: Mapped[float]
    games: Mapped[int]

    version: Mapped[Version] = relationship()
