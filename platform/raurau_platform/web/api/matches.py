"""The API of matches, their replays and logs, and challenges."""

from typing import Any

from apiflask import APIBlueprint, Schema
from apiflask.fields import Boolean, DateTime, Float, Integer, List, Nested, String
from apiflask.validators import OneOf
from flask import Response

from raurau_platform.bots.naming import find_bot
from raurau_platform.ladders.seasons import season_named
from raurau_platform.matches.deals import deals_of
from raurau_platform.matches.models import MATCH_KINDS, MATCH_STATUSES, Match
from raurau_platform.matches.queries import list_matches
from raurau_platform.matches.recordings import has_recording, public_replay, require_reports
from raurau_platform.services.challenges import challenge
from raurau_platform.storage.database import fetch
from raurau_platform.web.api.common import (
    CursorPaged,
    CursorQuery,
    OfVersion,
    TermsOut,
    id_field,
    route,
)
from raurau_platform.web.context import db, member, transaction
from raurau_platform.web.handling.downloads import download, heavy
from raurau_platform.web.security import rate_limits as limits
from raurau_sandbox import BotReport

blueprint = APIBlueprint("api_matches", __name__, tag="Matches")


class ParticipantOut(OfVersion):
    score = Float(allow_none=True)
    forfeits = Integer()
    cpu_seconds = Float()


class MatchOut(Schema):
    id = Integer()
    status = String(validate=OneOf(MATCH_STATUSES))
    kind = String(validate=OneOf(MATCH_KINDS))
    ladder = String(attribute="ladder.name", dump_default=None, allow_none=True)
    season = Integer(attribute="ladder.season", dump_default=None, allow_none=True)
    failure = String()
    games = Integer()
    created_at = DateTime()
    finished_at = DateTime(allow_none=True)
    players = List(Nested(ParticipantOut), attribute="participants")


class MatchDetail(MatchOut, TermsOut):
    places = List(
        List(List(Integer())), metadata={"description": "By deal, then rotation, then player."}
    )
    decided_by = List(
        String(validate=OneOf(("bot", "cards", "neither"))),
        metadata={"description": "By deal: whether one bot or one hand won most of its games."},
    )
    has_replay = Boolean(metadata={"description": "False until it ends, and once it is pruned."})

    def get_attribute(self, obj: Match, attr: str, default: Any) -> Any:
        if attr == "decided_by":
            return [deal.decided_by for deal in deals_of(obj)]
        if attr == "has_replay":
            return has_recording(db(), obj)
        return super().get_attribute(obj, attr, default)


class MatchQuery(CursorQuery):
    status = String(validate=OneOf(MATCH_STATUSES))
    ladder = String()
    season = id_field(metadata={"description": "Of `ladder`. Else its open season."})
    bot_id = id_field()
    bot = String(metadata={"description": "In place of `bot_id`: `owner/name`, or a part."})
    version = id_field(metadata={"description": "The number of one of that bot's versions."})
    opponent_id = id_field(metadata={"description": "A bot on another seat."})
    opponent = String(metadata={"description": "In place of `opponent_id`, written like `bot`."})
    has_replay = Boolean()
    losses = Boolean(metadata={"description": "Only those in which `bot_id` scored under half."})


class Matches(CursorPaged):
    matches = List(Nested(MatchOut), attribute="items")


class RemarkOut(Schema):
    game = Integer(metadata={"description": "From 1, in the replay's order."})
    move_number = Integer(metadata={"description": "From 1, as in the viewer and the commands."})
    move = Integer(metadata={"description": "How many moves had been made: the file's index."})
    seconds = Float()
    note = String()
    log = String()
    fault = String()


class PlayerLog(Schema):
    player = Integer(metadata={"description": "The index among the match's players."})
    remarks = List(Nested(RemarkOut))


class Logs(Schema):
    logs = List(Nested(PlayerLog))


class Challenge(Schema):
    bot_id = id_field(required=True, strict=True)
    opponent_id = id_field(required=True, strict=True)


@route(blueprint, "GET /matches", 404)
@blueprint.input(MatchQuery, "query")
@blueprint.output(Matches)
def matches(query_data: dict[str, Any]) -> Any:
    """Matches, newest first"""
    season = query_data.pop("season", None)
    if "ladder" in query_data:
        query_data["ladder_id"] = season_named(db(), query_data.pop("ladder"), season).id
    for side in ("bot", "opponent"):
        if side in query_data:
            query_data[f"{side}_id"] = find_bot(db(), query_data.pop(side)).id
    return list_matches(db(), **query_data)


@route(blueprint, "GET /matches/<int:match_id>")
@blueprint.output(MatchDetail)
def match(match_id: int) -> Any:
    """A match, with the places in every game"""
    return fetch(db(), Match, match_id)


@route(blueprint, "GET /matches/<int:match_id>/replay", 409, 410, file="application/json")
@heavy
def replay(match_id: int) -> Response:
    """A finished match's replay file"""
    text = public_replay(db(), fetch(db(), Match, match_id)).dumps()
    return download(text.encode(), f"match-{match_id}.json", "application/json")


@route(blueprint, "GET /matches/<int:match_id>/logs", 403, 409, 410, token=True)
@blueprint.output(Logs)
def logs(match_id: int) -> Any:
    """What your bots printed and noted in a match"""
    reports = require_reports(db(), fetch(db(), Match, match_id), member())
    return {"logs": [{"player": n, "remarks": _remarks(r)} for n, r in sorted(reports.items())]}


def _remarks(report: BotReport) -> list[dict[str, Any]]:
    games = enumerate(report.games, start=1)
    return [
        {"game": game, "move_number": remark.move_number, **vars(remark)}
        for game, remarks in games
        for remark in remarks
    ]


@route(blueprint, "POST /challenges", 403, 404, 409, 429, token=True)
@limits.challenges
@blueprint.input(Challenge)
@blueprint.output(MatchDetail, 201)
def new_challenge(json_data: dict[str, int]) -> Any:
    """Have your bot play an unrated duel against any other"""
    with transaction() as session:
        return challenge(session, member(), **json_data)
