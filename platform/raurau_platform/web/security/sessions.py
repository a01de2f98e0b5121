"""Signing a browser in and out."""

from flask import Flask, Request, g
from flask import session as cookie
from flask_login import LoginManager
from sqlalchemy.orm import Session

from raurau_platform.accounts import sessions
from raurau_platform.accounts.models import User
from raurau_platform.web.context import db, transaction
from raurau_platform.web.security.known_browsers import remember_browser

# Cookies of the first release have this name for it too.
SESSION_SECRET = "_user_id"


def load_users(app: Flask) -> None:
    manager = LoginManager(app, add_context_processor=True)
    manager.session_protection = None
    manager.request_loader(_user_of_cookie)
    app.after_request(remember_browser)


def start_session(user: User) -> None:
    """Sign in for SESSION_LIFETIME, even if the browser is closed meanwhile."""
    g.signed_in_as = user.name
    start_session_with_key(user.session_key)


def start_session_with_key(session_key: str) -> None:
    held = cookie.get(SESSION_SECRET, "")
    user = sessions.user_of_session(db(), held)
    if user and user.session_key == session_key:
        return
    with transaction() as session:
        sessions.drop_session(session, held)
        cookie[SESSION_SECRET] = sessions.add_session(session, session_key)
    cookie.permanent = True
    g.started_session_key = session_key


def stay_signed_in(session: Session, user: User) -> None:
    """Keep this one browser signed in, after its user was signed out everywhere."""
    sessions.move_session(session, cookie[SESSION_SECRET], user.session_key)


def end_session() -> None:
    """Sign out, and clear the cookie so that the next person at this computer gets none of it."""
    if SESSION_SECRET in cookie:
        with transaction() as session:
            sessions.drop_session(session, cookie[SESSION_SECRET])
    # The form tokens stay, so that other tabs lead to the sign-in page and not to an error.
    for name in set(cookie) - {"csrf_token", "form_token", "forms_sent"}:
        del cookie[name]


def _user_of_cookie(request: Request) -> User | None:
    secret = cookie.get(SESSION_SECRET)
    if user := sessions.user_of_session(db(), secret) if secret else None:
        g.signed_in_as = user.name
    return user
