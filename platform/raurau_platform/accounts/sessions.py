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
    """The cookie's secret. Read the user's key with their password, which may change meanwhile."""
    session.execute(delete(BrowserSession).where(BrowserSession.expires_at <= now()))
    secret, expires_at = token_urlsafe(24), now() + SESSION_LIFETIME
    session.add(BrowserSession(hash=digest(secret), session_key=session_key, expires_at=expires_at))
    return secret


def user_of_session(session: Session, secret: str) -> User | None:
    query = select(User).join(BrowserSession, BrowserSession.session_key == User.session_key)
    query = query.where(BrowserSession.hash == digest(secret), BrowserSession.expires_at > now())
    user = session.scalar(query)
    return user if user and user.is_active else None


def drop_session(session: Session, secret: str) -> None:
    session.execute(delete(BrowserSession).where(BrowserSession.hash == digest(secret)))


def end_all_sessions(user: User) -> None:
    user.session_key = token_hex(16)
