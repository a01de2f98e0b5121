from __future__ import annotations

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from raurau_platform.accounts.models import User
from raurau_platform.storage.columns import Base, now
from raurau_sandbox.uploads.languages import PYTHON

VERSION_STATUSES = ("checking", "active", "rejected", "retired", "quarantined")


class Bot(Base):
    """A name under which an author uploads versions. A house bot has no owner."""

    __tablename__ = "bots"
    __table_args__ = (UniqueConstraint("owner_id", "name_key"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    owner_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    name: Mapped[str]
    name_key: Mapped[str]
    suspended: Mapped[bool] = mapped_column(default=False)

    owner: Mapped[User | None] = relationship(lazy="joined")
    versions: Mapped[list[Version]] = relationship(
        back_populates="bot", order_by="Version.number.desc()"
    )

    @property
    def is_house(self) -> bool:
        return self.owner_id is None

    @property
    def owner_name(self) -> str:
        return self.owner.name if self.owner else "house"

    @property
    def is_suspended(self) -> bool:
        """Whether the bot or its owner is suspended."""
        return self.suspended or bool(self.owner and self.owner.suspended)

    @property
    def is_deleted(self) -> bool:
        return bool(self.owner and self.owner.deleted)

    @property
    def can_retire(self) -> bool:
        return any(version.is_active_or_pending for version in self.versions)

    @property
    def active_version(self) -> Version | None:
        return next((version for version in self.versions if version.status == "active"), None)

    @property
    def current_version(self) -> Version:
        """The version that plays, or else the one that last did, or else the newest."""
        once_active = {v.active_since: v for v in reversed(self.versions) if v.active_since}
        return self.active_version or (
            once_active[max(once_active)] if once_active else self.versions[0]
        )

    def is_open_to(self, user: User | None) -> bool:
        """Whether this user may read the bot's code, logs and notes."""
        return user is not None and (user.is_admin or user.id == self.owner_id)


class Version(Base):
    """One upload. Ratings and results belong to versions, and at most one of a bot's is active."""

    __tablename__ = "versions"
    __table_args__ = (UniqueConstraint("bot_id", "number"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    bot_id: Mapped[int] = mapped_column(ForeignKey("bots.id"))
    number: Mapped[int]
    status: Mapped[str] = mapped_column(index=True)
    passed_check: Mapped[bool] = mapped_column(default=False)
    # The clock of its check, if known. A tournament on the same terms need not check again.
    checked_clock: Mapped[dict[str, Any] | None]
    # "owner" or "suspension". Work that was queued before that decision must not undo it.
    stopped_by: Mapped[str] = mapped_column(default="")
    # Bytes of code stored, which count against the owner's quota. 0 once the code is deleted.
    size: Mapped[int] = mapped_column(default=0)
    language: Mapped[str] = mapped_column(default=PYTHON, server_default=PYTHON)
    created_at: Mapped[datetime] = mapped_column(default=now)
    # When it last became active. Its owner may have gone back to it from a later version.
    active_since: Mapped[datetime | None]
    # Why it has this status, and its output in the check. Both can quote its code.
    message: Mapped[str] = mapped_column(default="")
    log: Mapped[str] = mapped_column(default="", deferred=True)

    bot: Mapped[Bot] = relationship(back_populates="versions", lazy="joined", innerjoin=True)

    @property
    def is_active_or_pending(self) -> bool:
        """Whether it plays, or will once its check has passed or its suspension is lifted."""
        if self.stopped_by:
            return self.stopped_by == "suspension"
        return self.status in ("active", "checking")

    @property
    def label(self) -> str:
        bot = self.bot
        return bot.name if bot.is_house else f"{bot.owner_name}/{bot.name} v{self.number}"


class Code(Base):
    """A version's packed bundle. House bots have none: they come with the package."""

    __tablename__ = "code"

    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), primary_key=True)
    data: Mapped[bytes]


class Tally(Base):
    """A running total for a version, so that no page has to read all its matches."""

    __tablename__ = "tallies"

    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[float]
