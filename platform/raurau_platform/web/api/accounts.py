from typing import Any

from apiflask import APIBlueprint, Schema
from apiflask.fields import Integer, List, Nested, String

from raurau_platform.accounts.tokens import make_token
from raurau_platform.accounts.users import authenticate
from raurau_platform.bots.queries import bots_of
from raurau_platform.bots.uploads import stored_bytes
from raurau_platform.policy.arena import the_arena
from raurau_platform.services.challenges import challenges_left
from raurau_platform.web.api.bots import OwnBot
from raurau_platform.web.api.common import route
from raurau_platform.web.context import db, member, settings, transaction
from raurau_platform.web.security import rate_limits as limits

blueprint = APIBlueprint("api_accounts", __name__, tag="Accounts")


class Quotas(Schema):
    active_bots = Integer()
    code_mb = Integer()
    challenges_per_day = Integer()
    run_minutes_per_hour = Integer()


class UploadLimitsOut(Schema):
    sent = Integer(metadata={"description": "In bytes."})
    unpacked = Integer(metadata={"description": "In bytes."})
    files = Integer()


class Me(Schema):
    name = String()
    role = String()
    bots = List(Nested(OwnBot))
    stored_bytes = Integer()
    challenges_left = Integer()
    quotas = Nested(Quotas)
    upload_limits = Nested(UploadLimitsOut)


class Credentials(Schema):
    name = String(required=True)
    password = String(required=True)
    label = String(load_default="API")


class NewToken(Schema):
    token = String()


@route(blueprint, "GET /me", token=True)
@blueprint.output(Me)
def me() -> Any:
    """You and your bots"""
    user = member()
    return {
        "name": user.name,
        "role": user.role,
        "bots": bots_of(db(), user),
        "stored_bytes": stored_bytes(db(), user),
        "challenges_left": challenges_left(db(), user),
        "quotas": the_arena(db()),
        "upload_limits": settings().upload_limits,
    }


@route(blueprint, "POST /tokens", 403, 409, 429)
@limits.sign_ins
@limits.wrong_passwords
@limits.wrong_passwords_in_all
@blueprint.input(Credentials)
@blueprint.output(NewToken, 201)
def new_token(json_data: dict[str, str]) -> Any:
    """Trade your name and password for a token"""
    user = authenticate(db(), json_data["name"], json_data["password"])
    with transaction() as session:
        return {"token": make_token(session, user, json_data["label"])}
