from datetime import datetime
from secrets import token_hex
from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from raurau_platform.storage.columns import Base, now

ROLES = ("author", "organiser", "admin")


class User(Base):
    __tablename__ = "users"

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    name_key: Mapped[str] = mapped_column(unique=True)
    password_hash: Mapped[str | None]
    role: Mapped[str] = mapped_column(default="author")
    suspended: Mapped[bool] = mapped_column(default=False)
    deleted: Mapped[bool] = mapped_column(default=False)
    # Sessions hold this, not the id, so that a new one signs every browser out.
    session_key: Mapped[str] = mapped_column(unique=True, default=lambda: token_hex(16))
    created_at: Mapped[datetime] = mapped_column(default=now)

    @property
    def is_admin(self) -> bool:
        return self.role == "admin"

    @property
    def is_organiser(self) -> bool:
        return self.role in ("organiser", "admin")

    # The rest is what Flask-Login asks of a user.
    is_authenticated = True
    is_anonymous = False

    @property
    def is_active(self) -> bool:
        return not (self.suspended or self.deleted)


class BrowserSession(Base):
    """A signed-in browser. Only the hash of its cookie's secret is stored."""

    __tablename__ = "sessions"

    hash: Mapped[str] = mapped_column(primary_key=True)
    session_key: Mapped[str]
    expires_at: Mapped[datetime] = mapped_column(index=True)


class Submission(Base):
    """A form that was sent just now. Its `outcome` is empty while it is being handled."""

    __tablename__ = "submissions"

    hash: Mapped[str] = mapped_column(primary_key=True)
    browser: Mapped[str]
    expires_at: Mapped[datetime]
    outcome: Mapped[dict[str, Any]]


class Token(Base):
    """An API token. Only its hash is stored."""

    __tablename__ = "tokens"

    id: Mapped[int] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), index=True)
    hash: Mapped[str] = mapped_column(unique=True)
    label: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=now)

    user: Mapped[User] = relationship()


class Link(Base):
    """A one-time link that sets a user's password or, with no user, creates the first admin."""

    __tablename__ = "links"

    hash: Mapped[str] = mapped_column(primary_key=True)
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    expires_at: Mapped[datetime]

    user: Mapped[User | None] = relationship()


class AdminAction(Base):
    """What an admin did. With no `actor`, it was done on the server's command line."""

    __tablename__ = "admin_actions"

    id: Mapped[int] = mapped_column(primary_key=True)
    actor_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    text: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=now)

    actor: Mapped[User | None] = relationship(lazy="joined")
