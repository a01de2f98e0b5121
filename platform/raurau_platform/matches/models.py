from __future__ import annotations

from dataclasses import asdict
from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column, relationship

from raurau import Rules
from raurau_platform.bots.models import Version
from raurau_platform.storage.columns import Base, now
from raurau_sandbox import Clock

MATCH_KINDS = ("ladder", "challenge", "tournament")
MATCH_STATUSES = ("queued", "running", "finished", "failed")
# The least and the most seconds that a ladder or a tournament may set.
CLOCK_RANGES = {"per_game": (0.01, 600), "per_decision": (0, 60), "start": (1, 120)}


class MatchTerms:
    """The columns that say how matches are played, for all tables that set them."""

    rules_data: Mapped[dict[str, Any]] = mapped_column("rules")
    clock_data: Mapped[dict[str, Any]] = mapped_column("clock")
    deals: Mapped[int]

    @property
    def rules(self) -> Rules:
        return Rules.from_dict(self.rules_data)

    @property
    def clock(self) -> Clock:
        return Clock(**self.clock_data)

    def set_terms(self, rules: Rules, clock: Clock, deals: int) -> None:
        self.rules_data, self.clock_data, self.deals = rules.to_dict(), asdict(clock), deals


class Match(MatchTerms, Base):
    """Only matches of the kind `ladder` are rated. `Ladder.matches` gives each its `ladder`."""

    __tablename__ = "matches"
    __table_args__ = (
        Index(None, "status", "id"),
        Index(None, "ladder_id", "id"),
        Index(None, "challenger_id", "created_at"),
        {"sqlite_autoincrement": True},  # a dropped match's id must not come to mean another
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    kind: Mapped[str]
    ladder_id: Mapped[int | None] = mapped_column(ForeignKey("ladders.id"))
    challenger_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    status: Mapped[str] = mapped_column(default="queued")
    failure: Mapped[str] = mapped_column(default="")
    # Secret. Each attempt deals from a key of its own, so no bot meets cards that it has seen.
    key: Mapped[bytes]
    attempt: Mapped[int] = mapped_column(default=0)
    created_at: Mapped[datetime] = mapped_column(default=now)
    finished_at: Mapped[datetime | None]
    # A digit per entrant, a word per game and a line per deal. Kept for ever.
    places_text: Mapped[str] = mapped_column("places", default="")

    participants: Mapped[list[Participant]] = relationship(
        back_populates="match", order_by="Participant.position", lazy="selectin"
    )

    @property
    def games(self) -> int:
        return self.deals * int(self.rules_data["players"])

    @property
    def places(self) -> list[list[list[int]]]:
        """By deal, then rotation, then participant. The replay's games are in the same order."""
        return parse_places(self.places_text)


def parse_places(text: str) -> list[list[list[int]]]:
    return [[list(map(int, game)) for game in deal.split()] for deal in text.splitlines()]


class Participant(Base):
    """A version in a match. `position` is its index among the replay's players."""

    __tablename__ = "participants"
    __table_args__ = (Index(None, "bot_id", "match_id"), Index(None, "version_id", "match_id"))

    id: Mapped[int] = mapped_column(primary_key=True)
    match_id: Mapped[int] = mapped_column(ForeignKey("matches.id", ondelete="CASCADE"), index=True)
    position: Mapped[int]
    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"))
    bot_id: Mapped[int] = mapped_column(ForeignKey("bots.id"))
    score: Mapped[float | None]
    forfeits: Mapped[int] = mapped_column(default=0)
    cpu_seconds: Mapped[float] = mapped_column(default=0)

    match: Mapped[Match] = relationship(back_populates="participants")
    version: Mapped[Version] = relationship(lazy="joined", innerjoin=True)


class Recording(Base):
    """A match's compressed replay. `size` includes its reports, which are pruned with it."""

    __tablename__ = "recordings"
    __table_args__ = (Index(None, "prunable", "match_id", "size"),)

    match_id: Mapped[int] = mapped_column(ForeignKey("matches.id"), primary_key=True)
    prunable: Mapped[bool]
    size: Mapped[int]
    data: Mapped[bytes]


class Report(Base):
    """A participant's compressed logs, notes and times. Private to its owner."""

    __tablename__ = "reports"

    participant_id: Mapped[int] = mapped_column(ForeignKey("participants.id"), primary_key=True)
    data: Mapped[bytes]
