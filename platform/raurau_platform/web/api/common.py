"""What the API's modules share."""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from http import HTTPStatus
from typing import Any

from apiflask import APIBlueprint, Schema
from apiflask.fields import Boolean, Float, Integer, Nested, String
from apiflask.validators import Range
from flask import request

from raurau_platform.core.errors import Refused
from raurau_platform.matches.models import CLOCK_RANGES
from raurau_platform.storage.columns import MAX_ID
from raurau_platform.storage.paging import MAX_PAGE
from raurau_platform.web.context import member

View = Callable[..., Any]

# Past 308 a number fits no float, and past 4,300 Python will not even read it.
_MOST_DIGITS = 100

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
            if request.is_json:
                _refuse_monstrous_json()
            return view(**arguments)

        documented = blueprint.doc(responses=responses, security=security)(guarded)
        blueprint.route(path, methods=[method])(documented)
        return documented

    return add


def _refuse_monstrous_json() -> None:
    """webargs reads the body itself, and expects no error but bad syntax."""
    try:
        with suppress(json.JSONDecodeError, UnicodeDecodeError):
            json.loads(request.get_data(), parse_int=_integer)
    except RecursionError:
        raise Refused("The JSON is nested too deeply.") from None


def _integer(digits: str) -> int:
    if len(digits) > _MOST_DIGITS:
        raise Refused(f"A number in the JSON is too large: it has over {_MOST_DIGITS} digits.")
    return int(digits)


def _response(status: int, media_type: str, schema: object) -> dict[str, Any]:
    return {"description": HTTPStatus(status).phrase, "content": {media_type: {"schema": schema}}}


def id_field(**options: Any) -> Integer:
    return Integer(validate=Range(1, MAX_ID), **options)


class PageQuery(Schema):
    page = Integer(load_default=1, validate=Range(1, MAX_PAGE))


class Paged(Schema):
    page = Integer(attribute="number")
    has_next = Boolean()


class CursorQuery(PageQuery):
    cursor = id_field(metadata={"description": "A `next_cursor`, in place of `page`."})


class CursorPaged(Paged):
    next_cursor = Integer(
        allow_none=True,
        metadata={"description": "Leads on from here, whatever is added meanwhile."},
    )


class OfVersion(Schema):
    """For any row that has a `version`."""

    bot = String(attribute="version.bot.name")
    owner = String(attribute="version.bot.owner_name")
    version = Integer(attribute="version.number")
    language = String(attribute="version.language")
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
