"""Adding, tuning and pausing ladders, and ending their seasons."""

from dataclasses import replace
from typing import Any

from apiflask import Schema
from apiflask.fields import Integer, Nested, String
from apiflask.validators import Range

import raurau_sandbox
from raurau_platform.ladders.manage import SHARE_RANGE, USUAL_SHARE, ladder_named
from raurau_platform.ladders.seasons import seasons_of
from raurau_platform.web.api.admin.common import admin_action, admin_blueprint
from raurau_platform.web.api.common import Clock, Rules, route
from raurau_platform.web.api.ladders import LadderOut, Seasons
from raurau_platform.web.context import db, settings
from raurau_platform.web.rendering.forms import playable_rules

blueprint = admin_blueprint("api_admin_ladders")


class OpenSeason(LadderOut):
    pass  # APIFlask cannot document one schema both as a reply and as a part of one


class TuningIn(Schema):
    share = Integer(
        strict=True,
        validate=Range(*SHARE_RANGE),
        metadata={"description": "Of worker time, weighed against the other ladders'."},
    )
    clock = Nested(Clock)


class LadderIn(TuningIn):
    name = String(required=True, metadata={"description": "Lower case, digits and hyphens."})
    rules = Nested(Rules)


@route(blueprint, "POST /ladders", 403, 409, token=True)
@blueprint.input(LadderIn)
@blueprint.output(OpenSeason, 201)
def add(json_data: dict[str, Any]) -> Any:
    """Add a ladder. Its name and rules never change"""
    rules = playable_rules(**json_data.get("rules", {}))
    clock = raurau_sandbox.Clock(**json_data.get("clock", {}))
    with admin_action() as admin:
        return admin.add_ladder(
            json_data["name"], rules, clock, json_data.get("share", USUAL_SHARE)
        )


@route(blueprint, "POST /ladders/<name>/tune", 403, token=True)
@blueprint.input(TuningIn)
@blueprint.output(OpenSeason)
def tune(name: str, json_data: dict[str, Any]) -> Any:
    """Change a ladder's share or clock. What is left out stays"""
    with admin_action() as admin:
        ladder = ladder_named(db(), name)
        clock = replace(ladder.clock, **json_data.get("clock", {}))
        return admin.tune_ladder(name, json_data.get("share", ladder.share), clock)


@route(blueprint, "POST /ladders/<name>/pause", 403, token=True)
@blueprint.output(OpenSeason)
def pause(name: str) -> Any:
    """Queue no more matches on a ladder"""
    with admin_action() as admin:
        return admin.pause_ladder(name, True)


@route(blueprint, "POST /ladders/<name>/resume", 403, token=True)
@blueprint.output(OpenSeason)
def resume(name: str) -> Any:
    """Let a paused ladder go on"""
    with admin_action() as admin:
        return admin.pause_ladder(name, False)


@route(blueprint, "POST /ladders/<name>/seasons/<int:number>/end", 403, 409, token=True)
@blueprint.output(Seasons)
def end(name: str, number: int) -> Any:
    """Freeze the open season's standings for good, and start the next"""
    with admin_action() as admin:
        admin.end_season(name, number, settings())
    return {"seasons": seasons_of(db(), name)}
