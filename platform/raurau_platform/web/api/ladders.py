from typing import Any

from apiflask import APIBlueprint, Schema
from apiflask.fields import Boolean, DateTime, Float, Integer, List, Nested, String

from raurau_platform.bots.models import Bot, Version
from raurau_platform.ladders.leaderboard import leaderboard, rating_history, records_of
from raurau_platform.ladders.manage import all_ladders, ladder_named
from raurau_platform.storage.database import fetch
from raurau_platform.web.api.common import OfVersion, Paged, PageQuery, TermsOut, route
from raurau_platform.web.common.context import db

blueprint = APIBlueprint("api_ladders", __name__, tag="Ladders")


class LadderOut(TermsOut):
    name = String()
    share = Integer()
    paused = Boolean()


class Ladders(Schema):
    ladders = List(Nested(LadderOut))


class Elo(OfVersion):
    elo = Float()
    low = Float(metadata={"description": "The lower end of the 95% interval."})
    high = Float()
    games = Integer()


class StandingOut(Elo):
    ladder = String(attribute="ladder.name")
    rank = Integer(allow_none=True)
    best_rank = Integer()
    worst_rank = Integer()
    provisional = Boolean()
    resting = Boolean()
    trend = Float(allow_none=True, metadata={"description": "Elo over the previous version."})


class LeaderboardQuery(PageQuery):
    search = String(load_default="")


class Leaderboard(Paged):
    entries = List(Nested(StandingOut), attribute="items")


class Point(Elo):
    at = DateTime()


class History(Schema):
    points = List(Nested(Point))


class RecordOut(OfVersion):
    games = Integer()
    score = Float()


class Records(Paged):
    opponents = List(Nested(RecordOut), attribute="items")


@route(blueprint, "GET /ladders")
@blueprint.output(Ladders)
def ladders() -> Any:
    """The ladders"""
    return {"ladders": all_ladders(db())}


@route(blueprint, "GET /ladders/<name>/leaderboard")
@blueprint.input(LeaderboardQuery, "query")
@blueprint.output(Leaderboard)
def entries(name: str, query_data: dict[str, Any]) -> Any:
    """The active versions that have played, best first"""
    return leaderboard(db(), ladder_named(db(), name), **query_data)


@route(blueprint, "GET /ladders/<name>/bots/<int:bot_id>/history")
@blueprint.output(History)
def history(name: str, bot_id: int) -> Any:
    """A bot's ratings over time"""
    return {"points": rating_history(db(), ladder_named(db(), name), fetch(db(), Bot, bot_id))}


@route(blueprint, "GET /ladders/<name>/versions/<int:version_id>/opponents")
@blueprint.input(PageQuery, "query")
@blueprint.output(Records)
def opponents(name: str, version_id: int, query_data: dict[str, int]) -> Any:
    """A version's score against each opponent"""
    version = fetch(db(), Version, version_id)
    return records_of(db(), ladder_named(db(), name), version, query_data["page"])
