from datetime import datetime

from sqlalchemy import ForeignKey, Index, Select, select
from sqlalchemy.orm import Mapped, WriteOnlyMapped, mapped_column, relationship

from raurau_platform.bots.models import Version
from raurau_platform.matches.models import Match, MatchTerms
from raurau_platform.stats.rating import is_provisional
from raurau_platform.storage.columns import Base, now


class Ladder(MatchTerms, Base):
    """One season of a ladder. `share` weighs its claim to worker time."""

    __tablename__ = "ladders"

    id: Mapped[int] = mapped_column(primary_key=True)
    # "duel" for the open season, and "duel/1" for one that has ended.
    key: Mapped[str] = mapped_column("name", unique=True)
    # The ladder's place in lists, which all its seasons share.
    position: Mapped[int]
    season: Mapped[int] = mapped_column(default=1)
    ended_at: Mapped[datetime | None]
    share: Mapped[int]
    paused: Mapped[bool] = mapped_column(default=False)
    # Set by a migration that changes what the totals mean. The next start works them out again.
    needs_rebuild: Mapped[bool] = mapped_column(default=False)

    matches: WriteOnlyMapped[Match] = relationship(backref="ladder")

    @property
    def name(self) -> str:
        return self.key.partition("/")[0]

    @staticmethod
    def open_seasons() -> "Select[Ladder]":
        return select(Ladder).where(Ladder.ended_at.is_(None)).order_by(Ladder.position)


class Absence(Base):
    """A bot that its owner took off a ladder. By name, so that it outlasts the season."""

    __tablename__ = "absences"

    bot_id: Mapped[int] = mapped_column(ForeignKey("bots.id"), primary_key=True)
    ladder_name: Mapped[str] = mapped_column(primary_key=True)


class Quarantine(Base):
    """A version that forfeited too much on a ladder. By name, so that it outlasts the season."""

    __tablename__ = "quarantines"

    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), primary_key=True)
    ladder_name: Mapped[str] = mapped_column(primary_key=True)
    reason: Mapped[str] = mapped_column(default="")
    # The match whose log shows why.
    match_id: Mapped[int | None] = mapped_column(ForeignKey("matches.id"))
    # Empty while it is in force. Then the newest match at the lift: none up to it counts again.
    lifted_after: Mapped[int | None]


class Pair(Base):
    """All results between two versions, a < b: see `stats.pairs.PairTotal`."""

    __tablename__ = "pairs"
    __table_args__ = (Index(None, "ladder_id", "b"),)

    ladder_id: Mapped[int] = mapped_column(ForeignKey("ladders.id"), primary_key=True)
    a: Mapped[int] = mapped_column(ForeignKey("versions.id"), primary_key=True)
    b: Mapped[int] = mapped_column(ForeignKey("versions.id"), primary_key=True)
    games: Mapped[int]
    points: Mapped[float]
    spread: Mapped[float]
    a_forfeits: Mapped[int] = mapped_column(default=0)
    b_forfeits: Mapped[int] = mapped_column(default=0)


class ForfeitTotal(Base):
    """A version's matches and forfeits on a ladder: see `stats.forfeits.ForfeitRate`."""

    __tablename__ = "forfeit_totals"

    ladder_id: Mapped[int] = mapped_column(ForeignKey("ladders.id"), primary_key=True)
    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), primary_key=True)
    matches: Mapped[int]
    total: Mapped[float]
    squares: Mapped[float]


class Standing(Base):
    """A version's rating at the last fit. Only one version of a bot has a `rank`, or none."""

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
    # False while its opponents have forfeited all its games. Its figures then mean nothing.
    rated: Mapped[bool] = mapped_column(default=True)
    placed: Mapped[bool] = mapped_column(default=True)
    # Whether luck cannot explain its lead on the next rank.
    leads: Mapped[bool] = mapped_column(default=False)
    forfeit_rate: Mapped[float] = mapped_column(default=0)

    ladder: Mapped[Ladder] = relationship()
    version: Mapped[Version] = relationship()

    @property
    def provisional(self) -> bool:
        return is_provisional(self.field_error) or not self.placed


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
