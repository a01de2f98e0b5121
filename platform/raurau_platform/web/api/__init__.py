"""The JSON API under /api/v1."""

from typing import Any

from apiflask import APIBlueprint, APIFlask
from flask import g, request
from flask_wtf import CSRFProtect
from flask_wtf.csrf import validate_csrf
from wtforms import ValidationError

from raurau_platform.accounts.tokens import user_of_token
from raurau_platform.web.api import (
    accounts,
    arena,
    bots,
    class_lists,
    entering,
    gradebook,
    ladders,
    matches,
    organising,
    runs,
    similarity,
    tournaments,
)
from raurau_platform.web.api.admin import ladders as admin_ladders
from raurau_platform.web.api.admin import policy, users
from raurau_platform.web.api.common import ERROR_SCHEMA
from raurau_platform.web.api.metrics import metrics
from raurau_platform.web.context import NotSignedIn, db

_BLUEPRINTS: list[APIBlueprint] = [
    module.blueprint
    for module in (
        *(accounts, arena, bots, ladders, matches, runs, tournaments),
        *(entering, organising, class_lists, gradebook, similarity),
        *(users, admin_ladders, policy),
    )
]


def add_api(app: APIFlask, csrf: CSRFProtect) -> None:
    app.config.update(
        DESCRIPTION="Errors are JSON with a `message`. Make a token on your account page.",
        SECURITY_SCHEMES={"token": {"type": "http", "scheme": "bearer"}},
        AUTO_SERVERS=False,
        VALIDATION_ERROR_STATUS_CODE=400,
        VALIDATION_ERROR_SCHEMA=ERROR_SCHEMA,
        HTTP_ERROR_SCHEMA=ERROR_SCHEMA,
    )
    for blueprint in _BLUEPRINTS:
        csrf.exempt(blueprint)
        app.register_blueprint(blueprint, url_prefix="/api/v1")
    app.add_url_rule("/metrics", view_func=app.doc(hide=True)(metrics))
    app.before_request(_identify)
    app.spec_processor(_with_each_tag_once)


def _with_each_tag_once(spec: Any) -> Any:
    """Remove repeated tags, which the oldest APIFlask lists once for each blueprint."""
    return spec | {"tags": list({tag["name"]: tag for tag in spec["tags"]}.values())}


def _identify() -> None:
    """Find an API request's user. A cookie may only read, unless a page's CSRF token is sent."""
    if not request.path.startswith(("/api/", "/metrics")):
        return
    sent = request.authorization
    if sent and sent.type == "bearer":
        g.api_user = user_of_token(db(), sent.token or "")
        if g.api_user is None:
            raise NotSignedIn
    elif request.method not in ("GET", "HEAD"):
        try:
            validate_csrf(request.headers.get("X-CSRFToken"))
        except ValidationError:
            g.api_user = None
