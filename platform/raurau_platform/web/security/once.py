"""Makes a form take effect once, however often it is sent.

On a second click, a browser drops the first answer with its cookie, and sends the form again.
That repeat waits for the first request, in whichever process, and gets the same redirect, messages
and session. Only a redirect counts as done: after any other answer, the form may try again.

The hidden field `once` counts the forms that this browser has sent, which tells a repeat from the
same thing done anew. Unlike a random value, it leaves an unchanged page unchanged.
"""

import hashlib
import json
import time
from contextlib import suppress
from io import BufferedReader
from typing import Any, cast

from flask import Flask, Response, g, redirect, request
from flask import session as cookie
from flask_wtf.csrf import generate_csrf
from markupsafe import Markup
from werkzeug import Response as BaseResponse
from werkzeug.datastructures import FileStorage

from raurau_platform.accounts.submissions import claim_submission, settle_submission
from raurau_platform.accounts.tokens import digest
from raurau_platform.core.errors import Conflict
from raurau_platform.storage.database import UNAVAILABLE
from raurau_platform.web.context import transaction
from raurau_platform.web.security.sessions import start_session_with_key

_PATIENCE_SECONDS = 30
_POLL_SECONDS = 0.1
_FIELDS = Markup(
    '<input type="hidden" name="csrf_token" value="{}"><input type="hidden" name="once" value="{}">'
)


def act_once(app: Flask) -> None:
    """Call this after CSRFProtect, whose check must come first."""
    app.add_template_global(hidden_fields)
    app.before_request(_claim_or_repeat)
    app.after_request(_settle)


def hidden_fields() -> Markup:
    """What every form that posts must hold."""
    # Flask-WTF signs its token with the time, which would change the page every second.
    if "form_token" not in cookie:
        cookie["form_token"] = generate_csrf()
    return _FIELDS.format(cookie["form_token"], cookie.get("forms_sent", 0))


def _claim_or_repeat() -> BaseResponse | None:
    is_form = request.method == "POST" and not request.is_json
    if not (is_form and request.endpoint) or request.path.startswith("/api/"):
        return None
    submission = _fingerprint(), digest(cookie["csrf_token"])
    give_up = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < give_up:
        with transaction() as session:
            earlier = claim_submission(session, *submission)
        if earlier is None:
            g.submission = submission
            return None
        if earlier.outcome:
            return _repeat(earlier.outcome)
        time.sleep(_POLL_SECONDS)
    raise Conflict("This form was sent already, and may have worked. Look before you try again.")


def _fingerprint() -> str:
    """Identify a form's contents. The cookie's secret is mixed in, to hide any typed password."""
    files = [(name, file.filename, _hash(file)) for name, file in request.files.items(multi=True)]
    fields = list(request.form.items(multi=True))
    return digest(json.dumps([cookie["csrf_token"], request.full_path, fields, files]))


def _hash(file: FileStorage) -> str:
    found = hashlib.file_digest(cast(BufferedReader, file.stream), "sha256").hexdigest()
    file.stream.seek(0)
    return found


def _settle(response: Response) -> Response:
    if "submission" not in g:
        return response
    outcome = {}
    if response.status_code == 303:
        cookie["forms_sent"] = cookie.get("forms_sent", 0) + 1
        outcome = {
            "location": response.location,
            "forms_sent": cookie["forms_sent"],
            "flashes": cookie.get("_flashes", []),
            "session_key": g.get("started_session_key"),
        }
    hash, browser = g.pop("submission")
    # What is done must be reported as done. An unsettled claim runs out by itself.
    with suppress(*UNAVAILABLE), transaction() as session:
        settle_submission(session, hash, browser, outcome)
    return response


def _repeat(outcome: dict[str, Any]) -> BaseResponse:
    if outcome["session_key"]:
        start_session_with_key(outcome["session_key"])
    cookie.update(_flashes=outcome["flashes"], forms_sent=outcome["forms_sent"])
    return redirect(outcome["location"], 303)
