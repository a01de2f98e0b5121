"""What a page or an API route has to hand during a request."""

from contextlib import AbstractContextManager

from flask import current_app, g, request
from flask_login import current_user
from sqlalchemy.orm import Session

from raurau_platform.accounts.models import User
from raurau_platform.core.settings import Settings
from raurau_platform.storage.database import writing


def settings() -> Settings:
    found: Settings = current_app.extensions["settings"]
    return found


def db() -> Session:
    """The request's session, for reading."""
    if "db" not in g:
        g.db = current_app.extensions["database"].read()
    session: Session = g.db
    return session


def transaction() -> AbstractContextManager[Session]:
    """The request's session, for writing. It holds a lock, so do slow work before it."""
    return writing(db())


def close_db(error: BaseException | None) -> None:
    if "db" in g:
        g.pop("db").close()


def visitor() -> User | None:
    """Who is asking, if they are signed in or sent a token."""
    user: User | None
    if "api_user" in g:
        user = g.api_user
    else:
        user = current_user._get_current_object() if current_user.is_authenticated else None
    return user


def member() -> User:
    """Who is asking. A stranger is sent to sign in, or gets a 401 from the API."""
    user = visitor()
    if user is None:
        raise NotSignedIn
    return user


class NotSignedIn(Exception):
    pass


def absolute_url(path: str) -> str:
    """A link for use outside the site."""
    return (settings().public_url or request.host_url).rstrip("/") + path
