"""Signed-in browsers. Each has a row, so signing out also ends every copy of its cookie."""

from datetime import timedelta
from secrets import token_hex, token_urlsafe

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from raurau_platform.accounts.models import BrowserSession, User
from raurau_platform.accounts.tokens import digest
from raurau_platform.storage.columns import now

SESSION_LIFETIME = timedelta(days=30)


def add_session(session: Session, session_key: str) -> str:
    """Store a new browser session, and return the secret for its cookie.

    Pass the key that was read together with the password. If the password has changed since, the
    new session is then void too.
    """
    session.execute(delete(BrowserSession).where(BrowserSession.expires_at <= now()))
    secret, expires_at = token_urlsafe(24), now() + SESSION_LIFETIME
    session.add(BrowserSession(hash=digest(secret), session_key=session_key, expires_at=expires_at))
    return secret


def user_of_session(session: Session, secret: str) -> User | None:
    query = select(User).join(BrowserSession, BrowserSession.session_key == User.session_key)
    query = query.where(BrowserSession.hash == digest(secret), BrowserSession.expires_at > now())
    user = session.scalar(query)
    return user if user and user.is_active else None


def move_session(session: Session, secret: str, session_key: str) -> None:
    session.get_one(BrowserSession, digest(secret)).session_key = session_key


def drop_session(session: Session, secret: str) -> None:
    session.execute(delete(BrowserSession).where(BrowserSession.hash == digest(secret)))


def end_all_sessions(user: User) -> None:
    user.session_key = token_hex(16)
