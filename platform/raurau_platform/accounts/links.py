"""One-time links, which stand in for default passwords and for email."""

from datetime import timedelta
from secrets import token_urlsafe

from sqlalchemy import delete
from sqlalchemy.orm import Session

from raurau_platform.accounts.models import Link, User
from raurau_platform.accounts.tokens import digest
from raurau_platform.accounts.users import add_user, count_admins, set_password
from raurau_platform.core.errors import NotFound
from raurau_platform.storage.columns import now
from raurau_platform.storage.database import lock

LINK_DAYS = 7


def make_link(session: Session, user: User | None) -> str:
    """The secret of a link that sets this user's password, or that creates the first admin."""
    if user:
        drop_links(session, user)
    secret = token_urlsafe(24)
    session.add(Link(hash=digest(secret), user=user, expires_at=now() + timedelta(LINK_DAYS)))
    return secret


def drop_links(session: Session, user: User | None) -> None:
    session.execute(delete(Link).where(Link.user_id == (user.id if user else None)))


def find_link(session: Session, secret: str) -> Link:
    link = session.get(Link, digest(secret))
    if link and link.expires_at > now() and _is_wanted(session, link):
        return link
    raise NotFound("This link has been used or has expired. Ask the arena's admin for a new one.")


def use_link(session: Session, secret: str, password_hash: str, name: str = "") -> User:
    """Set the link's user's password, or create the first admin under `name`."""
    lock(session, "users")
    user = find_link(session, secret).user
    drop_links(session, user)
    if user is None:
        return add_user(session, name, password_hash, role="admin")
    set_password(user, password_hash)
    return user


def _is_wanted(session: Session, link: Link) -> bool:
    return link.user.is_active if link.user else not count_admins(session)
