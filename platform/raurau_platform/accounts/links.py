"""One-time links, which stand in for default passwords and for email."""

from datetime import timedelta
from secrets import token_urlsafe

from sqlalchemy.orm import Session

from raurau_platform.accounts.models import Link, User
from raurau_platform.accounts.tokens import digest, revoke_all_tokens
from raurau_platform.accounts.users import add_user, count_admins, drop_links, set_password
from raurau_platform.core.errors import NotFound
from raurau_platform.storage.columns import now
from raurau_platform.storage.database import lock

LINK_DAYS = 7


def make_link(session: Session, user: User | None, secret: str = "") -> str:
    """Make a link that sets this user's password, and return its secret.

    With no user, the link creates the first admin.
    """
    if user:
        drop_links(session, user)
    secret = secret or token_urlsafe(24)
    session.add(Link(hash=digest(secret), user=user, expires_at=now() + timedelta(LINK_DAYS)))
    return secret


def make_reset_link(session: Session, user: User, secret: str = "") -> str:
    """Make the link for a password reset, and void the old password, sessions and tokens at once.

    Or whoever has stolen the password could sign in again, and void the link by changing it.
    """
    set_password(session, user, None)
    revoke_all_tokens(session, user)
    return make_link(session, user, secret)


def live_link(session: Session, secret: str) -> Link | None:
    link = session.get(Link, digest(secret))
    return link if link and link.expires_at > now() and _is_wanted(session, link) else None


def find_link(session: Session, secret: str) -> Link:
    if link := live_link(session, secret):
        return link
    raise NotFound("This link has been used or has expired. Ask the arena's admin for a new one.")


def use_link(session: Session, secret: str, password_hash: str, name: str = "") -> User:
    """Set the link's user's password, or create the first admin under `name`."""
    lock(session, "users")
    user = find_link(session, secret).user
    if user is None:
        drop_links(session, None)
        return add_user(session, name, password_hash, role="admin")
    set_password(session, user, password_hash)
    return user


def _is_wanted(session: Session, link: Link) -> bool:
    return link.user.is_active if link.user else not count_admins(session)
