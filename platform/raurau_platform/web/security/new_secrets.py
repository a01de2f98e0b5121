"""Showing a new token or link on a page that can be reloaded, without storing it anywhere.

The page's address holds a ticket. The secret is derived from that, the browser's session and the
arena's key, so only that browser can see it, and only for a few minutes.
"""

from hashlib import sha256
from secrets import token_urlsafe

from flask import after_this_request, current_app, redirect, request
from flask import session as cookie
from flask.typing import ResponseReturnValue
from itsdangerous import BadSignature, TimestampSigner
from werkzeug import Response

from raurau_platform.web.security.sessions import SESSION_SECRET

SHOWN_MINUTES = 15


class NewSecret:
    def __init__(self) -> None:
        self._ticket = _signer("ticket").sign(token_urlsafe(9)).decode()
        self.value = _derive(self._ticket)

    def show_at(self, path: str) -> ResponseReturnValue:
        """Redirect to the page at `path`, which gets the secret from `shown_secret`."""
        return redirect(f"{path}?new={self._ticket}", 303)


def shown_secret() -> str | None:
    """The secret that this address stands for, if any. It may have been revoked since."""
    ticket = request.args.get("new", "")
    try:
        _signer("ticket").unsign(ticket, max_age=60 * SHOWN_MINUTES)
    except BadSignature:
        return None
    after_this_request(_never_store)
    return _derive(ticket)


def _derive(ticket: str) -> str:
    return _signer("secret").get_signature(ticket).decode()


def _signer(purpose: str) -> TimestampSigner:
    key, salt = current_app.config["SECRET_KEY"], f"{purpose} {cookie[SESSION_SECRET]}"
    return TimestampSigner(key, salt, key_derivation="hmac", digest_method=sha256)


def _never_store(response: Response) -> Response:
    response.headers["Cache-Control"] = "no-store"
    return response
