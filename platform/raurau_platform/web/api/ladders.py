"""The API of ladders: seasons, leaderboards, rating histories and head-to-head records."""

from typing import Any

from apiflask import APIBlueprint, Schema
from apiflask.fields import Boolean, DateTime, Float, Integer, List, Nested, String

from raurau_platform.bots.models import Bot, Version
from raurau_platform.ladders.leaderboard import leaderboard, rating_history, records_of
from raurau_platform.ladders.manage import all_ladders
from raurau_platform.ladders.seasons import season_named, seasons_of
from raurau_platform.storage.database import fetch
from raurau_platform.web.api.common import OfVersion, Paged, PageQuery, TermsOut, id_field, route
from raurau_platform.web.context import db

blueprint = APIBlueprint("api_ladders", __name__, tag="Ladders")


class LadderOut(TermsOut):
    name = String()
    share = Integer()
    paused = Boolean()
    season = Integer()
    ended_at = DateTime(allow_none=True, metadata={"description": "Null for the open season."})


class Ladders(Schema):
    ladders = List(Nested(LadderOut))


class Seasons(Schema):
    seasons = List(Nested(LadderOut))


class SeasonQuery(Schema):
    season = id_field(load_default=None, metadata={"description": "Else the open season."})


class OpponentsQuery(PageQuery, SeasonQuery):
    pass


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
    leads = Boolean(metadata={"description": "Whether its lead on the next rank is real."})
    placed = Boolean(metadata={"description": "False until it has met enough opponents."})
    forfeit_rate = Float(metadata={"description": "The share of its games that it forfeited."})
    provisional = Boolean()
    resting = Boolean()
    trend = Float(allow_none=True, metadata={"description": "Elo over the previous version."})


class LeaderboardQuery(PageQuery, SeasonQuery):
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
    opponent_forfeits = Integer(metadata={"description": "In the score, but not in the rating."})


class Records(Paged):
    opponents = List(Nested(RecordOut), attribute="items")


@route(blueprint, "GET /ladders")
@blueprint.output(Ladders)
def ladders() -> Any:
    """The ladders"""
    return {"ladders": all_ladders(db())}


@route(blueprint, "GET /ladders/<name>/seasons")
@blueprint.output(Seasons)
def seasons(name: str) -> Any:
    """A ladder's seasons, the open one last"""
    return {"seasons": seasons_of(db(), name)}


@route(blueprint, "GET /ladders/<name>/leaderboard")
@blueprint.input(LeaderboardQuery, "query")
@blueprint.output(Leaderboard)
def entries(name: str, query_data: dict[str, Any]) -> Any:
    """Each playing bot's last rated version, best first"""
    ladder = season_named(db(), name, query_data.pop("season"))
    return leaderboard(db(), ladder, **query_data)


@route(blueprint, "GET /ladders/<name>/bots/<int:bot_id>/history")
@blueprint.input(SeasonQuery, "query")
@blueprint.output(History)
def history(name: str, bot_id: int, query_data: dict[str, Any]) -> Any:
    """A bot's ratings over time"""
    ladder = season_named(db(), name, query_data["season"])
    return {"points": rating_history(db(), ladder, fetch(db(), Bot, bot_id))}


@route(blueprint, "GET /ladders/<name>/versions/<int:version_id>/opponents")
@blueprint.input(OpponentsQuery, "query")
@blueprint.output(Records)
def opponents(name: str, version_id: int, query_data: dict[str, int]) -> Any:
    """A version's score against each opponent"""
    version = fetch(db(), Version, version_id)
    ladder = season_named(db(), name, query_data["season"])
    return records_of(db(), ladder, version, query_data["page"])
