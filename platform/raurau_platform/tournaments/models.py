"""The tables of tournaments."""

from __future__ import annotations

from dataclasses import asdict, fields
from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import BigInteger, ForeignKey, Index, UniqueConstraint, exists, false, func, select
from sqlalchemy.orm import Mapped, column_property, mapped_column, relationship

from raurau_platform.accounts.models import User
from raurau_platform.bots.models import Bot, Version
from raurau_platform.brackets.formats import Fixture, Format, new_seed, seed_hash
from raurau_platform.brackets.languages import ANY, LANGUAGES, PYTHON_ONLY
from raurau_platform.brackets.results import VERSION
from raurau_platform.grading.student import Student
from raurau_platform.matches.models import Match, MatchTerms
from raurau_platform.storage.columns import Base, now
from raurau_sandbox import house_entrants

STATES = ("open", "closed", "running", "paused", "finished", "cancelled")


class OutCause(StrEnum):
    """Why an entry was put out."""

    DISQUALIFIED = "disqualified"
    AUTHOR_DELETED = "author_deleted"
    SUSPENDED = "suspended"
    NOTHING_PASSED = "nothing_passed"


class HandInKind(StrEnum):
    UPLOAD = "upload"
    """An upload that names no tournament."""
    ENTRY_UPLOAD = "entry_upload"
    """An upload that was sent to this tournament."""
    CHOSEN_BOT = "chosen_bot"
    """A version of a bot that its author chose, along with that bot's later uploads."""
    CHOSEN_VERSION = "chosen_version"
    WITHDRAWAL = "withdrawal"


class RevisionShard(Base):
    """A tournament's revision is the sum of its shards. Only revisions.py writes them."""

    __tablename__ = "revision_shards"

    tournament_id: Mapped[int] = mapped_column(ForeignKey("tournaments.id"), primary_key=True)
    shard: Mapped[int] = mapped_column(primary_key=True)
    total: Mapped[int] = mapped_column(BigInteger)


class Tournament(MatchTerms, Base):
    """A contest of duels. `status` goes from waiting to running to finished, or to cancelled.

    Neither end is ever undone. See `Entry.provisional` for a student who is let in after the end.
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
    # Whoever is not on the class list needs it to enter. Empty if there is none.
    join_code: Mapped[str]
    # Whether, with no join code, only the class list may enter. If None, a class list turns it on.
    listed_only: Mapped[bool | None]
    house_bots: Mapped[bool]
    house_master: Mapped[bool] = mapped_column(default=False, server_default=false())
    languages: Mapped[str] = mapped_column(default=ANY, server_default=PYTHON_ONLY)
    # The version of its archive format and luck rule. It is fixed, so published standings are too.
    version: Mapped[int] = mapped_column(default=VERSION, server_default="1")
    status: Mapped[str] = mapped_column(default="waiting", index=True)
    paused: Mapped[bool] = mapped_column(default=False)
    # Never show this. Pages use `seed`, which is None until the end.
    secret_seed: Mapped[str] = mapped_column(default=new_seed)
    created_at: Mapped[datetime] = mapped_column(default=now)
    ended_at: Mapped[datetime | None]
    # Rises with every change to what the tournament shows. It is read with this row, so whatever
    # a request reads afterwards is at least as new.
    revision: Mapped[int] = column_property(
        select(func.coalesce(func.sum(RevisionShard.total), 0).cast(BigInteger))
        .where(RevisionShard.tournament_id == id)
        .correlate_except(RevisionShard)
        .scalar_subquery()
    )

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
        return house_entrants(self.house_bots, self.house_master)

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
        """The status as pages and the API show it: one of `STATES`."""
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
        """The entries by their seeding number. There are none before the start."""
        return dict(sorted((entry.number, entry) for entry in self.entries if entry.number))

    @property
    def late_seeds(self) -> dict[int, str]:
        """The seeds of the entries that joined after the end. They are secret while provisional."""
        return {n: entry.secret_seed for n, entry in self.seeded.items() if entry.secret_seed}

    def is_run_by(self, user: User | None) -> bool:
        if user is None:
            return False
        return user.is_admin or (user.is_organiser and user.id == self.organiser_id)


class Entry(Base):
    """An author's bot in a tournament. Until it is frozen, `hand_ins.sync_entry` maintains it."""

    __tablename__ = "entries"
    __table_args__ = (UniqueConstraint("tournament_id", "user_id"), {"sqlite_autoincrement": True})

    id: Mapped[int] = mapped_column(primary_key=True)
    tournament_id: Mapped[int] = mapped_column(ForeignKey("tournaments.id"))
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"), index=True)
    bot_id: Mapped[int] = mapped_column(ForeignKey("bots.id"))
    # What plays, once the entry is frozen. Before that, ask `status.status_of`.
    version_id: Mapped[int | None] = mapped_column(ForeignKey("versions.id"))
    # Its seeding, from 1. It stays empty if the entry could not play at the start.
    number: Mapped[int | None]
    # The round being played when it was disqualified or withdrawn, or 0 before the start.
    out_in_round: Mapped[int | None]
    # An `OutCause`, and the public reason.
    out_cause: Mapped[str | None]
    out_note: Mapped[str] = mapped_column(default="", server_default="")
    # Whether it joined a round robin after the start.
    late: Mapped[bool] = mapped_column(default=False, server_default=false())
    # It joined after the end, and has matches to play. Until then the standings leave it out.
    provisional: Mapped[bool] = mapped_column(default=False, server_default=false())
    # What its matches are dealt from, if it joined once the tournament's own seed was public.
    secret_seed: Mapped[str | None]
    # Whether its code is gone. It then meets no latecomer after the entry `last_opponent`.
    erased: Mapped[bool] = mapped_column(default=False, server_default=false())
    last_opponent: Mapped[int | None]

    tournament: Mapped[Tournament] = relationship(back_populates="entries")
    bot: Mapped[Bot] = relationship(lazy="joined", innerjoin=True)
    version: Mapped[Version | None] = relationship(lazy="joined")

    @property
    def is_frozen(self) -> bool:
        """Whether it plays or is out, so that no hand-in changes it any more."""
        return self.number is not None or self.out_in_round is not None


class HandIn(Base):
    """One thing that an author did for a tournament. A student's status follows from these rows.

    Late ones are kept too, since a deadline can move. An upload that was refused has no version.
    """

    __tablename__ = "hand_ins"
    __table_args__ = (Index(None, "tournament_id", "user_id"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    tournament_id: Mapped[int] = mapped_column(ForeignKey("tournaments.id"))
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), index=True)
    kind: Mapped[str]
    arrived_at: Mapped[datetime]
    version_id: Mapped[int | None] = mapped_column(ForeignKey("versions.id"), index=True)
    # The verdict on the tournament's own terms, or None until there is one.
    passed: Mapped[bool | None]
    # Why it failed, and its output in the check. Both can quote its code.
    message: Mapped[str] = mapped_column(default="")
    log: Mapped[str] = mapped_column(default="", deferred=True)

    tournament: Mapped[Tournament] = relationship()
    version: Mapped[Version | None] = relationship(lazy="joined")

    @property
    def failure(self) -> str:
        """Why it cannot play. Empty unless it has failed."""
        is_refused = self.message and self.version_id is None
        return f"The upload was refused: {self.message}" if is_refused else self.message


class FixtureMatch(Base):
    """Links a fixture of a tournament's schedule to the match that plays it."""

    __tablename__ = "bookings"

    tournament_id: Mapped[int] = mapped_column(ForeignKey("tournaments.id"), primary_key=True)
    round: Mapped[int] = mapped_column(primary_key=True)
    first: Mapped[int] = mapped_column(primary_key=True)
    second: Mapped[int] = mapped_column(primary_key=True)
    extra: Mapped[int] = mapped_column(primary_key=True)
    match_id: Mapped[int] = mapped_column(ForeignKey("matches.id", ondelete="CASCADE"), unique=True)
    # Where the entry `first` is among the match's participants.
    position: Mapped[int]
    # Whether it is a latecomer's who is not ranked yet. Its round is then not shown.
    is_provisional: Mapped[bool] = column_property(
        exists()
        .where(Entry.tournament_id == tournament_id, Entry.number == second, Entry.provisional)
        .correlate_except(Entry),
        deferred=True,
    )

    tournament: Mapped[Tournament] = relationship()
    match: Mapped[Match] = relationship()

    @property
    def fixture(self) -> Fixture:
        return Fixture(self.round, self.first, self.second, self.extra)


class AuditEntry(Base):
    """A line of a tournament's public log. Without an `actor`, the arena itself acted.

    It refers to people and copies no name, so that deleting an account removes the name here too.
    """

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
    platform_id: Mapped[str] = mapped_column(default="", server_default="")
    student_number: Mapped[str] = mapped_column(default="", server_default="")
    login: Mapped[str] = mapped_column(default="", server_default="")
    email: Mapped[str] = mapped_column(default="", server_default="")
    group: Mapped[str] = mapped_column(default="", server_default="")
    # The link's secret. It signs nobody in, and is not hashed so that a link can be sent again.
    secret: Mapped[str] = mapped_column(unique=True)
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    # The account to whose entry the organiser has tied this name. Several names can share one.
    author_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    # This student's own deadline.
    until: Mapped[datetime | None]
    removed: Mapped[bool] = mapped_column(default=False, server_default=false())

    tournament: Mapped[Tournament] = relationship()
    user: Mapped[User | None] = relationship(lazy="joined", foreign_keys=[user_id])

    @property
    def student(self) -> Student:
        return Student(**{each.name: getattr(self, each.name) for each in fields(Student)})

    @student.setter
    def student(self, student: Student) -> None:
        for name, value in asdict(student).items():
            setattr(self, name, value)

    @property
    def entrant_id(self) -> int | None:
        """The account whose entry counts for this student."""
        return self.author_id or self.user_id

    @property
    def deadline(self) -> datetime:
        """The tournament's deadline, or this student's own if that is later."""
        return max(self.tournament.deadline, self.until or self.tournament.deadline)

    @property
    def is_open(self) -> bool:
        """Whether this student still has time to use their link and to upload."""
        return self.tournament.status != "cancelled" and now() < self.deadline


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
