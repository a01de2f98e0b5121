"""What the API's modules share."""

from collections.abc import Callable
from functools import wraps
from http import HTTPStatus
from typing import Any

from apiflask import APIBlueprint, Schema
from apiflask.fields import Boolean, Float, Integer, Nested, String
from apiflask.validators import Range

from raurau_platform.core.errors import Refused
from raurau_platform.matches.models import CLOCK_RANGES
from raurau_platform.storage.columns import MAX_ID
from raurau_platform.storage.paging import MAX_PAGE
from raurau_platform.web.common.context import member

View = Callable[..., Any]

ERROR_SCHEMA = {
    "type": "object",
    "required": ["message"],
    "properties": {"message": {"type": "string"}},
}


def route(
    blueprint: APIBlueprint, spec: str, *errors: int, token: bool = False, file: str = ""
) -> Callable[[View], View]:
    """Add a route such as "GET /bots", with the refusals that it can give.

    `token` turns strangers away before their input is read. `file` is a download's media type.
    """
    method, path = spec.split()
    statuses = {401, 503, *errors, *([413] if method == "POST" else [])}
    responses: dict[int, Any] = {
        status: _response(status, "application/json", ERROR_SCHEMA) for status in sorted(statuses)
    }
    if file:
        schema = {"type": "object"} if "json" in file else {"type": "string", "format": "binary"}
        responses[200] = _response(200, file, schema)
    # Where a token is optional, it shows an owner what is private.
    security: Any = [{"token": []}] if token else [{}, {"token": []}]

    def add(view: View) -> View:
        @wraps(view)
        def guarded(**arguments: Any) -> Any:
            if token:
                member()
            try:
                return view(**arguments)
            except RecursionError:  # webargs reads JSON itself, past the app's own guard
                raise Refused("The JSON is nested too deeply.") from None

        documented = blueprint.doc(responses=responses, security=security)(guarded)
        blueprint.route(path, methods=[method])(documented)
        return documented

    return add


def _response(status: int, media_type: str, schema: object) -> dict[str, Any]:
    return {"description": HTTPStatus(status).phrase, "content": {media_type: {"schema": schema}}}


def id_field(**options: Any) -> Integer:
    return Integer(validate=Range(1, MAX_ID), **options)


class PageQuery(Schema):
    page = Integer(load_default=1, validate=Range(1, MAX_PAGE))


class Paged(Schema):
    page = Integer(attribute="number")
    has_next = Boolean()


class OfVersion(Schema):
    """For any row that has a `version`."""

    bot = String(attribute="version.bot.name")
    owner = String(attribute="version.bot.owner_name")
    version = Integer(attribute="version.number")
    bot_id = Integer(attribute="version.bot_id")
    version_id = Integer(attribute="version.id")


class Rules(Schema):
    players = Integer()
    decks = Integer()
    hand_size = Integer()
    draw_two = String(allow_none=True)
    wish = String(allow_none=True)
    reverse = String(allow_none=True)
    skip = String(allow_none=True)


class Clock(Schema):
    per_game = Float(validate=Range(*CLOCK_RANGES["per_game"]))
    per_decision = Float(validate=Range(*CLOCK_RANGES["per_decision"]))
    start = Float(validate=Range(*CLOCK_RANGES["start"]))


class TermsOut(Schema):
    rules = Nested(Rules)
    clock = Nested(Clock)
    deals = Integer()
