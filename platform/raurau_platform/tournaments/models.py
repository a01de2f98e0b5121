from __future__ import annotations

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint, false
from sqlalchemy.orm import Mapped, mapped_column, relationship

from raurau_platform.accounts.models import User
from raurau_platform.bots.models import Bot, Version
from raurau_platform.brackets.formats import Fixture, Format, new_seed, seed_hash
from raurau_platform.brackets.languages import ANY, LANGUAGES, PYTHON_ONLY
from raurau_platform.brackets.results import VERSION
from raurau_platform.matches.models import Match, MatchTerms
from raurau_platform.storage.columns import Base, now
from raurau_sandbox import HOUSE_BOTS
from raurau_sandbox.master import MASTER

STATES = ("open", "closed", "running", "paused", "finished", "cancelled")


class Tournament(MatchTerms, Base):
    """`status` goes from waiting to running to finished, or to cancelled.

    A finished round robin runs again for a student who is let in late, and keeps its `ended_at`.
    """

    __tablename__ = "tournaments"

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    organiser_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    kind: Mapped[str]
    rounds: Mapped[int]
    extra_matches: Mapped[int]
    deadline: Mapped[datetime]
    starts_at: Mapped[datetime]
    # Empty if anyone may enter.
    join_code: Mapped[str]
    house_bots: Mapped[bool]
    house_master: Mapped[bool] = mapped_column(default=False, server_default=false())
    languages: Mapped[str] = mapped_column(default=ANY, server_default=PYTHON_ONLY)
    # Of its archive and its rule for luck, so that published standings never change.
    version: Mapped[int] = mapped_column(default=VERSION, server_default="1")
    status: Mapped[str] = mapped_column(default="waiting", index=True)
    paused: Mapped[bool] = mapped_column(default=False)
    # Show only `seed`, which is empty until the end.
    secret_seed: Mapped[str] = mapped_column(default=new_seed)
    created_at: Mapped[datetime] = mapped_column(default=now)
    ended_at: Mapped[datetime | None]

    organiser: Mapped[User] = relationship(lazy="joined")
    entries: Mapped[list[Entry]] = relationship(
        back_populates="tournament", order_by="Entry.id", cascade="all, delete-orphan"
    )
    audit_log: Mapped[list[AuditEntry]] = relationship(order_by="AuditEntry.id")
    # The students who were given more time.
    extensions: Mapped[list[Invitation]] = relationship(
        primaryjoin="and_(Invitation.tournament_id == Tournament.id, "
        "Invitation.until.is_not(None), ~Invitation.removed)",
        viewonly=True,
    )

    @property
    def house_entrants(self) -> tuple[str, ...]:
        return HOUSE_BOTS * self.house_bots + (MASTER,) * self.house_master

    @property
    def format(self) -> Format:
        return Format(self.kind, self.deals, self.rounds, self.extra_matches)

    @property
    def languages_title(self) -> str:
        return LANGUAGES[self.languages]

    @property
    def has_code(self) -> bool:
        return bool(self.join_code)

    @property
    def has_ended(self) -> bool:
        return self.status in ("finished", "cancelled")

    @property
    def takes_entries(self) -> bool:
        return self.status == "waiting" and now() < self.deadline

    @property
    def state(self) -> str:
        """One of `STATES`, as people see it."""
        if self.paused:
            return "paused"
        if self.status == "waiting":
            return "open" if self.takes_entries else "closed"
        return self.status

    @property
    def seed(self) -> str | None:
        return self.secret_seed if self.has_ended else None

    @property
    def seed_hash(self) -> str:
        return seed_hash(self.secret_seed)

    @property
    def seeded(self) -> dict[int, Entry]:
        """The entries by their number. It is empty before the start."""
        return dict(sorted((entry.number, entry) for entry in self.entries if entry.number))

    def is_run_by(self, user: User | None) -> bool:
        if user is None:
            return False
        return user.is_admin or (user.is_organiser and user.id == self.organiser_id)


class Entry(Base):
    """An author's bot in a tournament. `entries.version_to_play` says which version plays."""

    __tablename__ = "entries"
    __table_args__ = (UniqueConstraint("tournament_id", "user_id"), {"sqlite_autoincrement": True})

    id: Mapped[int] = mapped_column(primary_key=True)
    tournament_id: Mapped[int] = mapped_column(ForeignKey("tournaments.id"))
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"), index=True)
    bot_id: Mapped[int] = mapped_column(ForeignKey("bots.id"))
    # Whether the bot's newest good upload plays. Then `version` is only what to fall back on.
    follows: Mapped[bool] = mapped_column(default=False)
    version_id: Mapped[int | None] = mapped_column(ForeignKey("versions.id"))
    # Its seeding, from 1. It stays empty if the entry could not play at the start.
    number: Mapped[int | None]
    # The round that was on when it was disqualified or withdrawn, or 0 before the start.
    out_in_round: Mapped[int | None]
    # It joined a round robin after the start.
    late: Mapped[bool] = mapped_column(default=False, server_default=false())

    tournament: Mapped[Tournament] = relationship(back_populates="entries")
    bot: Mapped[Bot] = relationship(lazy="joined", innerjoin=True)
    version: Mapped[Version | None] = relationship(lazy="joined")


class Booking(Base):
    """Ties a fixture to its match."""

    __tablename__ = "bookings"

    tournament_id: Mapped[int] = mapped_column(ForeignKey("tournaments.id"), primary_key=True)
    round: Mapped[int] = mapped_column(primary_key=True)
    first: Mapped[int] = mapped_column(primary_key=True)
    second: Mapped[int] = mapped_column(primary_key=True)
    extra: Mapped[int] = mapped_column(primary_key=True)
    match_id: Mapped[int] = mapped_column(ForeignKey("matches.id", ondelete="CASCADE"), unique=True)
    # Where the entry `first` is among the match's participants.
    position: Mapped[int]

    tournament: Mapped[Tournament] = relationship()
    match: Mapped[Match] = relationship()

    @property
    def fixture(self) -> Fixture:
        return Fixture(self.round, self.first, self.second, self.extra)


class AuditEntry(Base):
    """What an organiser did, or with no `actor` the arena. No name is copied into it."""

    __tablename__ = "acts"

    id: Mapped[int] = mapped_column(primary_key=True)
    tournament_id: Mapped[int] = mapped_column(ForeignKey("tournaments.id"), index=True)
    actor_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    kind: Mapped[str]
    entry_id: Mapped[int | None] = mapped_column(ForeignKey("entries.id"))
    # The student whom it concerns, whose name only the organiser is shown.
    invitation_id: Mapped[int | None] = mapped_column(ForeignKey("invitations.id"))
    note: Mapped[str] = mapped_column(default="")
    created_at: Mapped[datetime] = mapped_column(default=now)

    actor: Mapped[User | None] = relationship(lazy="joined")
    entry: Mapped[Entry | None] = relationship()
    invitation: Mapped[Invitation | None] = relationship()


class Invitation(Base):
    """A student on a class list. Only the organiser and admins see the name."""

    __tablename__ = "invitations"
    __table_args__ = (UniqueConstraint("tournament_id", "user_id"), {"sqlite_autoincrement": True})

    id: Mapped[int] = mapped_column(primary_key=True)
    tournament_id: Mapped[int] = mapped_column(ForeignKey("tournaments.id"))
    name: Mapped[str]
    details: Mapped[str]
    # Kept readable, so that a lost link can be handed out again. It signs nobody in.
    secret: Mapped[str] = mapped_column(unique=True)
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    # The account to whose entry the organiser has tied this name. Several names can share one.
    author_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    # This student's own deadline.
    until: Mapped[datetime | None]
    removed: Mapped[bool] = mapped_column(default=False, server_default=false())
    # Why their last upload before the deadline could not be a bot. Nothing else is left of it.
    refusal: Mapped[str | None]

    tournament: Mapped[Tournament] = relationship()
    user: Mapped[User | None] = relationship(lazy="joined", foreign_keys=[user_id])

    @property
    def entrant_id(self) -> int | None:
        """The account whose entry counts for this student."""
        return self.author_id or self.user_id


class Similarity(Base):
    """A tournament's similarity report, and the work towards it. It has the tournament's id."""

    __tablename__ = "similarities"

    id: Mapped[int] = mapped_column(ForeignKey("tournaments.id"), primary_key=True)
    created_at: Mapped[datetime] = mapped_column(default=now)
    # The id of each version that is compared, by its entry's id.
    versions: Mapped[dict[str, Any]]
    # The choices of each bot that has been asked so far.
    choices: Mapped[dict[str, Any]] = mapped_column(default=dict, deferred=True)
    percent_done: Mapped[int] = mapped_column(default=0)
    report: Mapped[dict[str, Any]] = mapped_column(default=dict)
    failure: Mapped[str] = mapped_column(default="")
