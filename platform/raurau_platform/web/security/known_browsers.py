"""A cookie that shows who has signed in with this browser before. It outlasts signing out.

Such a browser has rate limits of its own for that name, so nobody else's wrong passwords lock it
out. The cookie holds a random id and a keyed hash for each name, and so names nobody.
"""

import hmac
from datetime import timedelta
from secrets import token_hex

from flask import Response, current_app, g, request

from raurau_platform.core.names import name_key

_LIFETIME = timedelta(days=400)  # the longest that browsers allow
_MOST_NAMES = 100  # a computer in a school's lab has many users


def known_browser(name: str) -> str | None:
    """This browser's id, if it has been signed in under this name."""
    browser, *marks = _read_cookie()
    mark = _mark(browser, name)
    return browser if any(hmac.compare_digest(mark, each.encode()) for each in marks) else None


def remember_browser(response: Response) -> Response:
    """Add the signed-in user to the cookie, if they are missing from it."""
    if (name := g.get("signed_in_as")) and not known_browser(name):
        browser, *marks = _read_cookie()
        response.set_cookie(
            _cookie_name(),
            ".".join([browser, _mark(browser, name).decode(), *marks[: _MOST_NAMES - 1]]),
            max_age=_LIFETIME,
            secure=current_app.session_interface.get_cookie_secure(current_app),
            httponly=True,
            samesite="Lax",
        )
    return response


def _read_cookie() -> list[str]:
    return (request.cookies.get(_cookie_name()) or token_hex(8)).split(".")


def _cookie_name() -> str:
    return f"{current_app.config['SESSION_COOKIE_NAME']}-known"


def _mark(browser: str, name: str) -> bytes:
    key, text = current_app.config["SECRET_KEY"], f"known browser {browser!a} {name_key(name)!a}"
    return hmac.digest(key.encode(), text.encode(), "sha256")[:10].hex().encode()
