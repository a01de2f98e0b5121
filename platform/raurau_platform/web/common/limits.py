"""Rate limits. Those by address leave room for a whole class behind one router."""

from flask import Response, request
from flask_limiter import Limiter
from flask_limiter.util import get_remote_address

from raurau_platform.core.names import name_key
from raurau_platform.web.common.context import visitor

# In a `with`, give each limit a line of its own: Flask-Limiter files them by line, for all threads.
limiter = Limiter(
    get_remote_address,
    headers_enabled=True,
    in_memory_fallback_enabled=True,
    # Only the first request to miss Redis falls back. Those beside it would end in a 500.
    swallow_errors=True,
)


def _user_or_address() -> str:
    user = visitor()
    return f"user {user.id}" if user else get_remote_address()


def _address_and_name() -> str:
    """By address too, or anyone could lock a rival out by guessing badly."""
    body = request.get_json(silent=True) if request.is_json else request.form
    name = body.get("name") if isinstance(body, dict) else ""
    return f"{get_remote_address()} {name_key(str(name))[:100]!a}"


def _was_refused(response: Response) -> bool:
    return response.status_code >= 400


_POST = ["POST"]

sign_ins = limiter.shared_limit("300/minute", "sign-in", methods=_POST)
wrong_passwords = limiter.shared_limit(
    "10/minute;60/hour",
    "password",
    key_func=_address_and_name,
    methods=_POST,
    deduct_when=_was_refused,
)
own_password = limiter.shared_limit(
    "10/minute;60/hour", "own password", key_func=_user_or_address, deduct_when=_was_refused
)
sign_ups = limiter.shared_limit("150/minute;400/hour", "sign-up", methods=_POST)
uploads = limiter.shared_limit(
    "60/minute;1000/day", "upload", key_func=_user_or_address, methods=_POST
)
challenges = limiter.shared_limit(
    "30/minute", "challenge", key_func=_user_or_address, methods=_POST
)
entries = limiter.shared_limit("30/minute", "entry", key_func=_user_or_address)
archives = limiter.shared_limit("20/minute;200/hour", "archive", key_func=_user_or_address)
practice_games = limiter.shared_limit("150/minute;1500/hour", "practice", methods=_POST)
