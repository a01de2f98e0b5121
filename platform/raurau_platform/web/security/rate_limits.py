"""Rate limits. Those by address leave room for a whole class behind one router."""

from collections.abc import Callable
from functools import partial

from flask import Flask, Response, request
from flask_limiter import Limiter
from flask_limiter.util import get_remote_address
from limits.strategies import FixedWindowRateLimiter
from werkzeug.exceptions import HTTPException

from raurau_platform.core.names import name_key
from raurau_platform.core.settings import Settings
from raurau_platform.web.context import settings, visitor
from raurau_platform.web.security.known_browsers import known_browser
from raurau_platform.web.security.proxies import sure_address
from raurau_platform.web.security.rate_counters import FileCounters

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


def _syntax_limit() -> str:
    return "60/minute" if visitor() else _for_each_person(2, 40)()


def _user_or_address() -> str:
    user = visitor()
    return f"user {user.id}" if user else get_remote_address()


def _name_tried() -> str:
    try:
        body = request.get_json(silent=True) if request.is_json else request.form
    except HTTPException:  # Flask-Limiter would take it for a failure of its storage
        body = None
    return name_key(str(body.get("name") if isinstance(body, dict) else ""))[:100]


def _who_signs_in(address: Callable[[], str] = get_remote_address) -> str:
    """A browser that has signed in under this name counts alone, so that nobody can lock it out."""
    browser = known_browser(_name_tried())
    return f"browser {browser}" if browser else address()


def _who_and_name(address: Callable[[], str] = get_remote_address) -> str:
    return f"{_who_signs_in(address)} {_name_tried()!a}"


def _was_refused(response: Response) -> bool:
    return response.status_code >= 400


_POST = ["POST"]

sign_ins = limiter.shared_limit(
    _for_each_person(3, 60), "sign-in", key_func=_who_signs_in, methods=_POST
)
wrong_passwords = limiter.shared_limit(
    "10/minute;60/hour",
    "password",
    key_func=_who_and_name,
    methods=_POST,
    deduct_when=_was_refused,
)
# This holds even if a tunnel on this machine lets visitors make up their addresses.
wrong_passwords_in_all = limiter.shared_limit(
    "300/hour",
    "all passwords",
    key_func=partial(_who_and_name, sure_address),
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
runs = limiter.shared_limit("60/minute", "run", key_func=_user_or_address)
syntax_checks = limiter.shared_limit(_syntax_limit, "syntax", key_func=_user_or_address)
entries = limiter.shared_limit("30/minute", "entry", key_func=_user_or_address)
archives = limiter.shared_limit(_archive_limit, "archive", key_func=_user_or_address)
reviews = limiter.shared_limit(_for_each_person(20, 300), "review")
practice_games = limiter.shared_limit(_for_each_person(3, 30), "practice", methods=_POST)
