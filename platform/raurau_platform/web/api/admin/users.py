"""Users, their roles, and suspending them or their bots."""

from typing import Any

from apiflask import Schema
from apiflask.fields import Boolean, DateTime, Integer, List, Nested, String
from apiflask.validators import OneOf
from flask import url_for

from raurau_platform.accounts.links import LINK_DAYS
from raurau_platform.accounts.models import ROLES, User
from raurau_platform.accounts.tokens import tokens_of
from raurau_platform.accounts.users import existing_user, list_users
from raurau_platform.bots.queries import bots_of
from raurau_platform.bots.uploads import stored_bytes
from raurau_platform.web.api.admin.common import admin_action, admin_blueprint
from raurau_platform.web.api.bots import BotOut, OwnBot
from raurau_platform.web.api.common import Paged, PageQuery, route
from raurau_platform.web.context import absolute_url, db

blueprint = admin_blueprint("api_admin_users")

_ONE = "/users/<int:user_id>"


class UserBrief(Schema):
    id = Integer()
    name = String()
    role = String(validate=OneOf(ROLES))
    suspended = Boolean()
    has_password = Boolean()
    created_at = DateTime()

    def get_attribute(self, obj: User, attr: str, default: Any) -> Any:
        if attr == "has_password":
            return obj.password_hash is not None
        return super().get_attribute(obj, attr, default)


class TokenOut(Schema):
    id = Integer()
    label = String()
    created_at = DateTime()


class UserOut(UserBrief):
    bots = List(Nested(OwnBot))
    stored_bytes = Integer()
    tokens = List(Nested(TokenOut))

    def get_attribute(self, obj: User, attr: str, default: Any) -> Any:
        if query := {"bots": bots_of, "stored_bytes": stored_bytes, "tokens": tokens_of}.get(attr):
            return query(db(), obj)
        return super().get_attribute(obj, attr, default)


class UserQuery(PageQuery):
    search = String(load_default="", metadata={"description": "A part of the name."})


class Users(Paged):
    users = List(Nested(UserBrief), attribute="items")


class UserIn(Schema):
    name = String(required=True)
    role = String(load_default="author", validate=OneOf(ROLES))


class RoleIn(Schema):
    role = String(required=True, validate=OneOf(ROLES))


class PasswordLink(Schema):
    user = Nested(UserBrief)
    link = String(metadata={"description": f"It works once, within {LINK_DAYS} days."})


@route(blueprint, "GET /users", 403, token=True)
@blueprint.input(UserQuery, "query")
@blueprint.output(Users)
def users(query_data: dict[str, Any]) -> Any:
    """The users, by name"""
    return list_users(db(), **query_data)


@route(blueprint, "POST /users", 403, 409, token=True)
@blueprint.input(UserIn)
@blueprint.output(PasswordLink, 201)
def add_user(json_data: dict[str, str]) -> Any:
    """Add a user, and get the link that sets their password"""
    with admin_action() as admin:
        return _link(*admin.add_user(**json_data))


@route(blueprint, f"GET {_ONE}", 403, 410, token=True)
@blueprint.output(UserOut)
def user(user_id: int) -> Any:
    """A user, with their bots and tokens"""
    return existing_user(db(), user_id)


@route(blueprint, f"POST {_ONE}/role", 403, 409, 410, token=True)
@blueprint.input(RoleIn)
@blueprint.output(UserOut)
def change_role(user_id: int, json_data: dict[str, str]) -> Any:
    """Give a user another role"""
    with admin_action() as admin:
        admin.set_role(found := existing_user(db(), user_id), json_data["role"])
    return found


@route(blueprint, f"POST {_ONE}/suspend", 403, 409, 410, token=True)
@blueprint.output(UserOut)
def suspend_user(user_id: int) -> Any:
    """Sign a user out, and stop their tokens and bots"""
    return _suspend(user_id, True)


@route(blueprint, f"POST {_ONE}/lift-suspension", 403, 410, token=True)
@blueprint.output(UserOut)
def lift_user_suspension(user_id: int) -> Any:
    """Let a user sign in, and their bots play, again"""
    return _suspend(user_id, False)


@route(blueprint, f"POST {_ONE}/password-link", 403, 410, token=True)
@blueprint.output(PasswordLink, 201)
def password_link(user_id: int) -> Any:
    """Get a link that sets a user's password

    This signs them out, and voids their old password, their API tokens and any earlier link.
    """
    with admin_action() as admin:
        found = existing_user(db(), user_id)
        return _link(found, admin.issue_password_link(found))


@route(blueprint, f"DELETE {_ONE}/tokens/<int:token_id>", 403, 410, token=True)
@blueprint.output({}, 204)
def revoke_token(user_id: int, token_id: int) -> None:
    """Revoke one of a user's API tokens"""
    with admin_action() as admin:
        admin.revoke_token(existing_user(db(), user_id), token_id)


@route(blueprint, "POST /bots/<int:bot_id>/suspend", 403, 409, token=True)
@blueprint.output(BotOut)
def suspend_bot(bot_id: int) -> Any:
    """Stop a bot from playing"""
    with admin_action() as admin:
        return admin.suspend_bot(bot_id, True)


@route(blueprint, "POST /bots/<int:bot_id>/lift-suspension", 403, 409, token=True)
@blueprint.output(BotOut)
def lift_bot_suspension(bot_id: int) -> Any:
    """Let a suspended bot play again"""
    with admin_action() as admin:
        return admin.suspend_bot(bot_id, False)


def _suspend(user_id: int, suspended: bool) -> User:
    with admin_action() as admin:
        admin.suspend_user(found := existing_user(db(), user_id), suspended)
    return found


def _link(user: User, secret: str) -> dict[str, Any]:
    return {"user": user, "link": absolute_url(url_for("sign_in.welcome", secret=secret))}
