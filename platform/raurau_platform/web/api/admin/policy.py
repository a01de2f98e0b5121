"""Who may sign up, the quotas, and the record of what admins did."""

from typing import Any

from apiflask import Schema
from apiflask.fields import DateTime, Integer, List, Nested, String
from apiflask.validators import OneOf, Range

from raurau_platform.accounts.models import AdminAction
from raurau_platform.policy.arena import the_arena
from raurau_platform.policy.models import QUOTAS, SIGN_UP_MODES, Arena
from raurau_platform.services.admin_log import admin_actions, with_names
from raurau_platform.web.api.accounts import Quotas
from raurau_platform.web.api.admin.common import admin_action, admin_blueprint
from raurau_platform.web.api.common import CursorPaged, CursorQuery, route
from raurau_platform.web.context import db

blueprint = admin_blueprint("api_admin_policy")


class SignUp(Schema):
    sign_up = String(required=True, validate=OneOf(list(SIGN_UP_MODES)))
    sign_up_code = String(load_default="", metadata={"description": "Only for sign-up by `code`."})


class PolicyOut(SignUp):
    quotas = Nested(Quotas)

    def get_attribute(self, obj: Arena, attr: str, default: Any) -> Any:
        return obj if attr == "quotas" else super().get_attribute(obj, attr, default)


QuotasIn: Any = Schema.from_dict(
    {name: Integer(strict=True, validate=Range(q.low, q.high)) for name, q in QUOTAS.items()},
    name="QuotasIn",
)


class AdminActionOut(Schema):
    id = Integer()
    created_at = DateTime()
    admin = String(allow_none=True, metadata={"description": "Null for the command line."})
    text = String()

    def get_attribute(self, obj: AdminAction, attr: str, default: Any) -> Any:
        if attr == "admin":
            return obj.actor and obj.actor.name
        if attr == "text":
            return with_names(db(), obj.text)
        return super().get_attribute(obj, attr, default)


class AdminActions(CursorPaged):
    actions = List(Nested(AdminActionOut), attribute="items")


@route(blueprint, "GET /policy", 403, token=True)
@blueprint.output(PolicyOut)
def policy() -> Any:
    """Who may sign up, and each user's quotas"""
    return the_arena(db())


@route(blueprint, "POST /policy/sign-up", 403, token=True)
@blueprint.input(SignUp)
@blueprint.output(PolicyOut)
def change_sign_up(json_data: dict[str, str]) -> Any:
    """Open or close sign-up, or ask for a code"""
    with admin_action() as admin:
        admin.set_sign_up(json_data["sign_up"], json_data["sign_up_code"])
    return the_arena(db())


@route(blueprint, "POST /policy/quotas", 403, token=True)
@blueprint.input(QuotasIn)
@blueprint.output(PolicyOut)
def change_quotas(json_data: dict[str, int]) -> Any:
    """Change quotas. What is left out stays"""
    with admin_action() as admin:
        admin.set_quotas(json_data)
    return the_arena(db())


@route(blueprint, "GET /admin-actions", 403, token=True)
@blueprint.input(CursorQuery, "query")
@blueprint.output(AdminActions)
def record(query_data: dict[str, int]) -> Any:
    """The record of what admins did, newest first"""
    return admin_actions(db(), **query_data)
