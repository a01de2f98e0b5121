"""The editor's page, the files of Monaco, and what its script needs to begin."""

import gzip
import hmac
import mimetypes
from base64 import b64encode
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

import rocher
from flask import Response, abort, current_app, make_response, render_template, request
from flask.blueprints import BlueprintSetupState
from flask_wtf.csrf import generate_csrf

from raurau_platform.accounts.models import User
from raurau_platform.drafts.saving import drafts_of
from raurau_platform.drafts.sdk_index import sdk_index
from raurau_platform.ladders.manage import all_ladders
from raurau_platform.runs.bosses import BOSSES, bosses_beaten
from raurau_platform.runs.lessons import lessons
from raurau_platform.runs.queueing import runs_of
from raurau_platform.services.starters import examples, versions_with_code
from raurau_platform.tournaments.queries import list_tournaments
from raurau_platform.web.context import db, visitor
from raurau_platform.web.pages.editor.common import editor_blueprint
from raurau_platform.web.rendering.manual import render
from raurau_platform.web.security.hardening import CONTENT_POLICY
from raurau_sandbox.uploads.languages import PYTHON

blueprint = editor_blueprint("editor")

# Monaco writes styles, carries its icons as data, and starts its worker from a blob.
_POLICY = (
    f"{CONTENT_POLICY}; style-src 'self' 'unsafe-inline'; font-src 'self' data:; "
    "img-src 'self' data:; worker-src 'self' blob:"
)
_MONACO_VERSION = metadata.version("rocher")
_NOTHING: dict[str, Any] = {"user": None, "drafts": [], "versions": [], "beaten": [], "run": None}
_A_YEAR = 365 * 24 * 3600


@blueprint.record_once
def _add_template_globals(state: BlueprintSetupState) -> None:
    """For parts/bosses.html, which other pages use too."""
    state.app.jinja_env.globals.update(
        BOSSES=BOSSES,
        BOSS_CARDS=dict(zip(BOSSES, ("10C", "JD", "QC", "KH", "AS"), strict=True)),
        bosses_beaten=lambda user_ids: bosses_beaten(db(), user_ids),
    )


@blueprint.get("")
def write() -> Response:
    page = render_template(
        "editor/write.html",
        monaco_version=_MONACO_VERSION,
        lessons=lessons(),
        markdown=lambda text: render(text).html,
        examples=examples(),
        ladders=all_ladders(db()),
        tournaments=[each for each in list_tournaments(db()).items if not each.ended_at],
    )
    return make_response(page, {"Content-Security-Policy": _POLICY})


@blueprint.get("/context")
def context() -> dict[str, Any]:
    """Who is signed in, and what they have. It also renews an expired CSRF token."""
    user = visitor()
    return {"csrf": generate_csrf(), **(_belongings(user) if user else _NOTHING)}


def _belongings(user: User) -> dict[str, Any]:
    runs = runs_of(db(), user)
    return {
        "user": user.id,
        "backup_key": _backup_key(user),
        "drafts": [{"key": draft.key, "name": draft.name} for draft in drafts_of(db(), user)],
        "versions": [
            {"id": v.id, "bot": v.bot.name, "number": v.number, "is_python": v.language == PYTHON}
            for v in versions_with_code(db(), user)
        ],
        "beaten": bosses_beaten(db(), [user.id])[user.id],
        "run": runs[0].id if runs else None,
    }


def _backup_key(user: User) -> str:
    """What a browser encrypts this user's unsent edits with. It outlasts sign-ins and passwords."""
    secret = current_app.config["SECRET_KEY"].encode()
    return b64encode(hmac.digest(secret, f"backups of {user.id}".encode(), "sha256")).decode()


@blueprint.get("/sdk.json")
def sdk() -> dict[str, Any]:
    return sdk_index()


@blueprint.get(f"/monaco-{_MONACO_VERSION}/vs/<path:name>")
def monaco(name: str) -> Response:
    """It is 4 MB, and a whole class may fetch it at once. So it is compressed, and kept."""
    if name not in _monaco_files():
        abort(404)
    response = Response(_compressed(name), mimetype=mimetypes.guess_type(name)[0])
    if request.accept_encodings["gzip"]:
        response.content_encoding = "gzip"
    else:
        response.set_data(_monaco_files()[name].read_bytes())
    response.vary.add("Accept-Encoding")
    response.headers["Cache-Control"] = f"public, max-age={_A_YEAR}, immutable"
    return response


@cache
def _monaco_files() -> dict[str, Path]:
    folder = Path(rocher.path())
    return {path.relative_to(folder).as_posix(): path for path in folder.rglob("*.*")}


@cache
def _compressed(name: str) -> bytes:
    return gzip.compress(_monaco_files()[name].read_bytes(), compresslevel=6)
