"""Entering a tournament, and one's own status in it."""

from typing import Any

from apiflask import APIBlueprint, Schema
from apiflask.fields import Boolean, DateTime, File, Integer, List, Nested, String
from apiflask.validators import OneOf
from marshmallow import pre_dump

from raurau_platform.grading.grades import GradeStatus
from raurau_platform.storage.database import fetch
from raurau_platform.tournaments import hand_ins
from raurau_platform.tournaments.hand_ins import Destination
from raurau_platform.tournaments.models import HandInKind, Tournament
from raurau_platform.tournaments.own_entry import OwnEntry, own_entry
from raurau_platform.tournaments.records import record_of
from raurau_platform.web.api.bots import Uploaded
from raurau_platform.web.api.common import id_field, route
from raurau_platform.web.api.tournaments import TOURNAMENT, EntryOut, TournamentBrief
from raurau_platform.web.context import db, member, transaction
from raurau_platform.web.handling.arrival import arrived_at
from raurau_platform.web.handling.uploading import take_entry
from raurau_platform.web.security import rate_limits as limits

blueprint = APIBlueprint("api_entering", __name__, tag="Tournaments")


class Entered(Schema):
    entry = Nested(EntryOut)


class EntryIn(Schema):
    bot_id = id_field(required=True, strict=True)
    version_id = id_field(strict=True)
    code = String()


class EntryUpload(Schema):
    file = File(required=True)  # type: ignore[no-untyped-call]
    name = String(load_default="", metadata={"description": "By default, the bot entered."})
    code = String(load_default="", metadata={"description": "The join code."})


class HandInOut(Schema):
    kind = String(validate=OneOf(list(HandInKind)))
    arrived_at = DateTime()
    version_id = Integer(allow_none=True)
    passed = Boolean(allow_none=True, metadata={"description": "Null while it is being checked."})
    failure = String()
    log = String()


class OwnEntryOut(Schema):
    status = String(
        validate=OneOf(list(GradeStatus)), metadata={"description": "As in the grades."}
    )
    failure = String()
    version_id = Integer(allow_none=True, metadata={"description": "What plays, as things stand."})
    awaits_check = Boolean()
    deadline = DateTime()
    team_author = String(allow_none=True, metadata={"description": "Whose entry you share."})
    hand_ins = List(Nested(HandInOut), metadata={"description": "Empty if you share an entry."})

    @pre_dump
    def gather(self, own: OwnEntry, **_: object) -> dict[str, Any]:
        return {
            "status": own.status.grade,
            "failure": own.reason,
            "version_id": own.status.version and own.status.version.id,
            "awaits_check": own.status.awaits_check,
            "deadline": own.record.deadline,
            "team_author": own.team_author and own.team_author.name,
            "hand_ins": [] if own.team_author else own.record.hand_ins,
        }


class RefusalIn(Schema):
    reason = String(required=True)
    tournament_id = id_field(strict=True, metadata={"description": "If it was meant for one."})


class RefusalNoted(Schema):
    tournaments = List(Nested(TournamentBrief))


@route(blueprint, f"GET {TOURNAMENT}/entry", token=True)
@blueprint.output(OwnEntryOut)
def status(tournament_id: int) -> Any:
    """Your status, and all that you have handed in, with its verdict on the tournament's terms"""
    return own_entry(db(), fetch(db(), Tournament, tournament_id), member())


@route(blueprint, f"POST {TOURNAMENT}/entry", 403, 409, 429, token=True)
@limits.entries
@blueprint.input(EntryIn)
@blueprint.output(Entered)
def enter(tournament_id: int, json_data: dict[str, Any]) -> Any:
    """Enter a bot, or swap the one entered

    Without `version_id`, its newest upload that arrives in time and passes its check plays.
    """
    with transaction() as session:
        user = member()
        found = hand_ins.enter(session, tournament_id, user, arrived_at=arrived_at(), **json_data)
        return {"entry": record_of(session, found, user.id)}


@route(blueprint, f"POST {TOURNAMENT}/upload", 403, 409, 429, token=True)
@limits.uploads
@blueprint.input(EntryUpload, "files", arg_name="form")
@blueprint.output(Uploaded, 201)
def upload(tournament_id: int, form: dict[str, Any]) -> Any:
    """Upload a bot and enter it

    If you are on the class list or have an entry, a late upload is kept, and the receipt says so.
    """
    receipt = take_entry(form["file"], form["name"], Destination(tournament_id, form["code"]))
    return {"version": receipt.version, "receipt": receipt}


@route(blueprint, f"DELETE {TOURNAMENT}/entry", 403, 409, token=True)
@blueprint.output({}, 204)
def leave(tournament_id: int) -> str:
    """Withdraw your entry, before the deadline"""
    with transaction() as session:
        hand_ins.leave(session, tournament_id, member(), arrived_at())
    return ""


@route(blueprint, "POST /refused-uploads", 429, token=True)
@limits.uploads
@blueprint.input(RefusalIn)
@blueprint.output(RefusalNoted)
def report_refusal(json_data: dict[str, Any]) -> Any:
    """Tell your tournaments' organisers that a file was refused on your own machine"""
    to = Destination(json_data["tournament_id"]) if "tournament_id" in json_data else None
    with transaction() as session:
        noted = hand_ins.hand_in_refusal(session, member(), arrived_at(), json_data["reason"], to)
    return {"tournaments": noted}
