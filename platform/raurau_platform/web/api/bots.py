from typing import Any

from apiflask import APIBlueprint, Schema
from apiflask.fields import Boolean, DateTime, Dict, File, Float, Integer, List, Nested, String
from apiflask.validators import OneOf
from flask import Response
from marshmallow import pre_dump

from raurau_platform.bots.code import source_zip
from raurau_platform.bots.models import VERSION_STATUSES, Bot, Version
from raurau_platform.bots.naming import rename_bot
from raurau_platform.bots.ownership import own_bot, own_version
from raurau_platform.bots.tallies import style_of
from raurau_platform.ladders.leaderboard import standings_of
from raurau_platform.ladders.manage import ladder_named
from raurau_platform.ladders.participation import (
    join_ladder,
    ladders_left,
    leave_ladder,
    quarantines_of,
)
from raurau_platform.services import lifecycle
from raurau_platform.services.deletion import delete_code
from raurau_platform.services.quarantine import lift_quarantine
from raurau_platform.storage.database import fetch
from raurau_platform.web.api.common import route
from raurau_platform.web.api.ladders import StandingOut
from raurau_platform.web.context import db, member, transaction, visitor
from raurau_platform.web.handling.downloads import download, heavy
from raurau_platform.web.handling.uploading import Receipt, take_upload
from raurau_platform.web.security import rate_limits as limits

blueprint = APIBlueprint("api_bots", __name__, tag="Bots")

_PRIVATE = {"description": "Empty except for the owner and admins."}


class StyleOut(Schema):
    games = Integer()
    melds_per_game = Float()
    takes_per_game = Float()
    draws_per_game = Float()
    seconds_per_game = Float()
    seconds_per_decision = Float()
    forfeits = Dict(keys=String(), values=Integer())


class QuarantineOut(Schema):
    ladder = String(attribute="ladder_name")
    reason = String()
    match_id = Integer(allow_none=True, metadata={"description": "Its log there shows why."})


class VersionBrief(Schema):
    id = Integer()
    number = Integer()
    status = String(validate=OneOf(VERSION_STATUSES))
    language = String(metadata={"description": "As its files suggest."})
    created_at = DateTime()
    bot_id = Integer()
    message = String(metadata=_PRIVATE)

    @pre_dump
    def gather(self, version: Version, **_: object) -> dict[str, Any]:
        public = ("id", "number", "status", "language", "created_at", "bot_id")
        may_read = version.bot.is_open_to(visitor())
        private = [name for name in ("message", "log") if name in self.fields]
        return {
            **{name: getattr(version, name) for name in public},
            **{name: getattr(version, name) if may_read else "" for name in private},
            **self.details(version),
        }

    def details(self, version: Version) -> dict[str, Any]:
        return {}


class VersionOut(VersionBrief):
    log = String(metadata=_PRIVATE)
    ratings = List(Nested(StandingOut))
    style = Nested(StyleOut)
    quarantines = List(Nested(QuarantineOut))

    def details(self, version: Version) -> dict[str, Any]:
        return {
            "ratings": standings_of(db(), version),
            "style": style_of(db(), version),
            "quarantines": quarantines_of(db(), version),
        }


class OwnBot(Schema):
    id = Integer()
    name = String()
    suspended = Boolean()
    versions = List(Nested(VersionBrief), metadata={"description": "Newest first."})
    ladders_left = List(String(), metadata={"description": "Those that its owner took it off."})

    def get_attribute(self, obj: Bot, attr: str, default: Any) -> Any:
        if attr == "ladders_left":
            return ladders_left(db(), obj)
        return super().get_attribute(obj, attr, default)


class BotOut(OwnBot):
    owner = String(attribute="owner_name")


class Upload(Schema):
    name = String(required=True)
    file = File(required=True)  # type: ignore[no-untyped-call]


class EligibilityOut(Schema):
    id = Integer(attribute="tournament.id")
    name = String(attribute="tournament.name")
    deadline = DateTime()
    late = Boolean()
    message = String()


class ReceiptOut(Schema):
    received_at = DateTime(metadata={"description": "When its last byte arrived."})
    sha256 = String(metadata={"description": "Of the code as it is stored and downloaded."})
    file_sha256 = String(metadata={"description": "Of the file as it was sent."})
    tournaments = List(
        Nested(EligibilityOut), metadata={"description": "Where it plays if it passes its check."}
    )
    missed = List(
        Nested(EligibilityOut), metadata={"description": "Your tournaments in which it will not."}
    )

    @pre_dump
    def gather(self, receipt: Receipt, **_: object) -> dict[str, Any]:
        return {
            **vars(receipt),
            "received_at": receipt.version.created_at,
            "tournaments": [each for each in receipt.eligibilities if not each.obstacle],
            "missed": [each for each in receipt.eligibilities if each.obstacle],
        }


class Uploaded(Schema):
    version = Nested(VersionBrief)
    receipt = Nested(ReceiptOut)


@route(blueprint, "POST /bots", 403, 409, 429, token=True)
@limits.uploads
@blueprint.input(Upload, "files", arg_name="form")
@blueprint.output(Uploaded, 201)
def upload(form: dict[str, Any]) -> Any:
    """Upload a .py, .wasm or .zip

    The same name again adds a version. A file that cannot be a bot is refused at once with 400.
    Any other gets the status `checking` until the sandbox has tried it.
    """
    receipt = take_upload(form["file"], form["name"])
    return {"version": receipt.version, "receipt": receipt}


@route(blueprint, "GET /bots/<int:bot_id>")
@blueprint.output(BotOut)
def bot(bot_id: int) -> Any:
    """A bot and its versions"""
    return fetch(db(), Bot, bot_id)


@route(blueprint, "POST /bots/<int:bot_id>/retire", 403, 409, token=True)
@blueprint.output(BotOut)
def retire(bot_id: int) -> Any:
    """Take your bot off the ladders"""
    with transaction() as session:
        found = own_bot(session, member(), bot_id)
        lifecycle.retire(session, found)
    return found


class NameIn(Schema):
    name = String(required=True)


@route(blueprint, "POST /bots/<int:bot_id>/rename", 403, 409, token=True)
@blueprint.input(NameIn)
@blueprint.output(BotOut)
def rename(bot_id: int, json_data: dict[str, str]) -> Any:
    """Give your bot another public name, in past results too"""
    with transaction() as session:
        found = own_bot(session, member(), bot_id)
        rename_bot(session, found, json_data["name"])
    return found


@route(blueprint, "POST /bots/<int:bot_id>/ladders/<name>/leave", 403, token=True)
@blueprint.output(BotOut)
def leave(bot_id: int, name: str) -> Any:
    """Take your bot off one ladder"""
    with transaction() as session:
        found = own_bot(session, member(), bot_id)
        leave_ladder(session, ladder_named(session, name), found)
    return found


@route(blueprint, "POST /bots/<int:bot_id>/ladders/<name>/join", 403, token=True)
@blueprint.output(BotOut)
def join(bot_id: int, name: str) -> Any:
    """Put your bot back on a ladder"""
    with transaction() as session:
        found = own_bot(session, member(), bot_id)
        join_ladder(session, ladder_named(session, name), found)
    return found


@route(
    blueprint,
    "POST /versions/<int:version_id>/ladders/<name>/lift-quarantine",
    403,
    409,
    token=True,
)
@blueprint.output(VersionOut)
def lift(version_id: int, name: str) -> Any:
    """Let a version play again on a ladder where it is quarantined"""
    with transaction() as session:
        found = fetch(session, Version, version_id)
        lift_quarantine(session, member(), ladder_named(session, name), found)
    return found


@route(blueprint, "GET /versions/<int:version_id>")
@blueprint.output(VersionOut)
def version(version_id: int) -> Any:
    """A version's status, ratings and style"""
    return fetch(db(), Version, version_id)


@route(blueprint, "POST /versions/<int:version_id>/activate", 403, 409, token=True)
@blueprint.output(VersionOut)
def activate(version_id: int) -> Any:
    """Go back to a retired version"""
    with transaction() as session:
        found = own_version(session, member(), version_id)
        lifecycle.activate(session, found)
    return found


@route(
    blueprint, "GET /versions/<int:version_id>/code", 403, 410, token=True, file="application/zip"
)
@heavy
def code(version_id: int) -> Response:
    """Download your version's code"""
    data = source_zip(db(), fetch(db(), Version, version_id), member())
    return download(data, f"version-{version_id}.zip", "application/zip")


@route(blueprint, "DELETE /versions/<int:version_id>/code", 403, 409, token=True)
@blueprint.output({}, 204)
def remove_code(version_id: int) -> str:
    """Delete an old version's code, to make room in your quota"""
    with transaction() as session:
        delete_code(session, own_version(session, member(), version_id))
    return ""
