"""Signing a browser in and out."""

from flask import Flask, Request, g
from flask import session as cookie
from flask_login import LoginManager

from raurau_platform.accounts import sessions
from raurau_platform.accounts.models import User
from raurau_platform.web.common.context import db, transaction

# Cookies of the first release have this name for it too.
SESSION_SECRET = "_user_id"


def load_users(app: Flask) -> None:
    manager = LoginManager(app, add_context_processor=True)
    manager.session_protection = None
    manager.request_loader(_user_of_cookie)


def start_session(user: User) -> None:
    """Sign in for SESSION_LIFETIME, even if the browser is closed meanwhile."""
    start_session_under(user.session_key)


def start_session_under(session_key: str) -> None:
    held = cookie.get(SESSION_SECRET, "")
    user = sessions.user_of_session(db(), held)
    if user and user.session_key == session_key:
        return
    with transaction() as session:
        sessions.drop_session(session, held)
        cookie[SESSION_SECRET] = sessions.add_session(session, session_key)
    cookie.permanent = True
    g.started_session_key = session_key


def end_session() -> None:
    """The next person at a shared computer gets nothing of this one's."""
    if SESSION_SECRET in cookie:
        with transaction() as session:
            sessions.drop_session(session, cookie[SESSION_SECRET])
    # The form tokens stay, so that other tabs lead to the sign-in page and not to an error.
    for name in set(cookie) - {"csrf_token", "form_token", "forms_sent"}:
        del cookie[name]


def _user_of_cookie(request: Request) -> User | None:
    secret = cookie.get(SESSION_SECRET)
    return sessions.user_of_session(db(), secret) if secret else None
