"""Every error, as JSON with a `message` for programs and as a page for people."""

import logging
import time
from collections.abc import Iterator
from datetime import timedelta
from http import HTTPStatus
from typing import Any

from apiflask import APIFlask, HTTPError
from flask import g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_login import AnonymousUserMixin
from flask_wtf.csrf import CSRFError
from sqlalchemy.exc import DBAPIError
from werkzeug.exceptions import HTTPException

from raurau_platform.core.errors import Refused
from raurau_platform.core.plurals import in_words
from raurau_platform.storage.database import UNAVAILABLE, explain
from raurau_platform.web.context import NotSignedIn, settings, visitor
from raurau_platform.web.handling.near_misses import nearby_page
from raurau_platform.web.handling.waiting import NotReady
from raurau_platform.web.security.rate_limits import limiter

log = logging.getLogger(__name__)

_MESSAGES = {
    404: "There is nothing at this address.",
    500: "The arena hit an error of its own. Its log has the details for the admin.",
}


def handle_errors(app: APIFlask) -> None:
    app.error_processor(_invalid_input)
    app.register_error_handler(Refused, lambda error: _respond(error.status, str(error)))
    app.register_error_handler(HTTPException, _http_error)
    app.register_error_handler(NotSignedIn, _not_signed_in)
    app.register_error_handler(NotReady, _not_ready)
    for kind in UNAVAILABLE:
        app.register_error_handler(kind, _database_away)


def too_many_tries() -> str:
    limit = limiter.current_limit
    wait = in_words(timedelta(seconds=limit.reset_at - time.time())) if limit else "a moment"
    return f"That was too many tries in a short time. Try again in {wait}."


def _wants_json() -> bool:
    prefers = request.accept_mimetypes.best_match(["text/html", "application/json"])
    return (
        request.path.startswith(("/api/", "/healthz", "/metrics")) or prefers == "application/json"
    )


def _respond(status: int, message: str, headers: Any = ()) -> ResponseReturnValue:
    if _wants_json():
        return {"message": message}, status, headers
    if status >= 500:
        g._login_user = AnonymousUserMixin()  # the page must not need the database
    page = render_template("error.html", status=HTTPStatus(status), message=message)
    return page, status, headers


def _http_error(error: HTTPException) -> ResponseReturnValue:
    if detour := nearby_page(error):
        return detour
    status = error.code or 500
    message = _MESSAGES.get(status, error.description or "")
    if isinstance(error, CSRFError):
        if request.endpoint == "sign_in.sign_out" and visitor() is None:
            return redirect(url_for("home.home"), 303)  # the cookie has expired: just as well
        message = "This form has expired, or cookies are off. Go back, reload it, and try again."
    elif status == 429:
        message = too_many_tries()
    elif status == 413 and request.mimetype == "multipart/form-data":
        message = f"An upload can be at most {settings().upload_mb} MB. Leave out large files."
    headers = [(name, value) for name, value in error.get_headers() if name != "Content-Type"]
    return _respond(status, message, headers)


def _invalid_input(error: HTTPError) -> Any:
    """Turn APIFlask's nested list of invalid fields into one message."""
    places = error.detail.values() if isinstance(error.detail, dict) else []
    problems = [problem for place in places for problem in _problems(place)]
    return _respond(error.status_code, " ".join(problems) or str(error.message), error.headers)


def _problems(detail: Any, *path: str) -> Iterator[str]:
    if isinstance(detail, dict):
        for field, inner in detail.items():
            yield from _problems(inner, *path, str(field))
    else:
        yield f"{'.'.join(path) or 'body'}: {' '.join(map(str, detail))}"


def _not_signed_in(error: NotSignedIn) -> ResponseReturnValue:
    if _wants_json():
        message = "This needs a valid API token, sent as `Authorization: Bearer TOKEN`."
        return _respond(401, message, {"WWW-Authenticate": "Bearer"})
    back = request.full_path.rstrip("?") if request.method == "GET" else None
    return redirect(url_for("sign_in.sign_in", next=back))


def _not_ready(error: NotReady) -> ResponseReturnValue:
    if _wants_json():
        return {"message": str(error)}, 202, {"Cache-Control": "no-store"}
    page = render_template("coming.html", message=str(error))
    return page, 202, {"Cache-Control": "no-store", "Refresh": "1"}


def _database_away(error: DBAPIError) -> ResponseReturnValue:
    message = explain(error)
    log.error("%s", message)
    # Anything after the colon is the driver's text, with host and user names in it.
    return _respond(503, message.partition(":")[0].rstrip(".") + ".", {"Retry-After": "10"})
