"""Rate limits. Those by address leave room for a whole class behind one router."""

from collections.abc import Callable

from flask import Flask, Response, request
from flask_limiter import Limiter
from flask_limiter.util import get_remote_address
from limits.strategies import FixedWindowRateLimiter
from werkzeug.exceptions import HTTPException

from raurau_platform.core.names import name_key
from raurau_platform.core.settings import Settings
from raurau_platform.web.common.context import settings, visitor
from raurau_platform.web.common.counters import FileCounters

# In a `with`, give each limit a line of its own: Flask-Limiter files them by line, for all threads.
limiter = Limiter(
    get_remote_address,
    headers_enabled=True,
    in_memory_fallback_enabled=True,
    # Only the first request to miss Redis falls back. Those beside it would end in a 500.
    swallow_errors=True,
)


def add_limits(app: Flask, settings: Settings) -> None:
    in_file = FileCounters.uri_of(app.extensions["cache_path"])
    app.config["RATELIMIT_STORAGE_URI"] = settings.redis_url or in_file
    app.config["RATELIMIT_STORAGE_OPTIONS"] = {"socket_timeout": 2}
    limiter.init_app(app)
    # While Redis is away, each process would count for itself. No option says otherwise.
    limiter._fallback_limiter = FixedWindowRateLimiter(FileCounters(in_file))


def _for_each_person(a_minute: int, an_hour: int) -> Callable[[], str]:
    """A limit for one address, with this much for everyone who may be behind it."""

    def limit() -> str:
        people = settings().people_per_address
        return f"{people * a_minute}/minute;{people * an_hour}/hour"

    return limit


def _archive_limit() -> str:
    return "20/minute;200/hour" if visitor() else _for_each_person(2, 10)()


def _user_or_address() -> str:
    user = visitor()
    return f"user {user.id}" if user else get_remote_address()


def _address_and_name() -> str:
    """By address too, or anyone could lock a rival out by guessing badly."""
    try:
        body = request.get_json(silent=True) if request.is_json else request.form
    except HTTPException:  # Flask-Limiter would take it for a failure of its storage
        body = None
    name = body.get("name") if isinstance(body, dict) else ""
    return f"{get_remote_address()} {name_key(str(name))[:100]!a}"


def _was_refused(response: Response) -> bool:
    return response.status_code >= 400


_POST = ["POST"]

sign_ins = limiter.shared_limit(_for_each_person(3, 60), "sign-in", methods=_POST)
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
sign_ups = limiter.shared_limit(_for_each_person(2, 4), "sign-up", methods=_POST)
uploads = limiter.shared_limit(
    "60/minute;1000/day", "upload", key_func=_user_or_address, methods=_POST
)
challenges = limiter.shared_limit(
    "30/minute", "challenge", key_func=_user_or_address, methods=_POST
)
entries = limiter.shared_limit("30/minute", "entry", key_func=_user_or_address)
archives = limiter.shared_limit(_archive_limit, "archive", key_func=_user_or_address)
reviews = limiter.shared_limit(_for_each_person(20, 300), "review")
practice_games = limiter.shared_limit(_for_each_person(3, 30), "practice", methods=_POST)
