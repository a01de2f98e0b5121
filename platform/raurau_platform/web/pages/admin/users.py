"""Admin pages: users, their roles, and suspending them or their bots."""

from functools import partial

from flask import redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from wtforms import SelectChoice, SelectField, StringField
from wtforms.validators import InputRequired

from raurau_platform.accounts import tokens
from raurau_platform.accounts.links import LINK_DAYS, live_link
from raurau_platform.accounts.models import ROLES, User
from raurau_platform.accounts.users import list_users, living_user
from raurau_platform.bots.queries import bots_of
from raurau_platform.bots.uploads import stored_bytes
from raurau_platform.web.common.context import absolute_url, db, member
from raurau_platform.web.common.forms import Form, page_number
from raurau_platform.web.common.new_secrets import NewSecret, shown_secret
from raurau_platform.web.pages.admin.common import admin_action, admin_blueprint

blueprint = admin_blueprint("admin_users")


class NewUserForm(Form):
    name = StringField("Name", [InputRequired()])
    role = SelectField("Role", choices=[SelectChoice(role) for role in ROLES])


@blueprint.route("/users", methods=["GET", "POST"])
def users() -> ResponseReturnValue:
    form: Form = NewUserForm()
    if form.validate_on_submit():
        name, role, secret = form.name.data, form.role.data, NewSecret()
        with form.refusals():
            with admin_action() as admin:
                added, _ = admin.add_user(name, role, secret.value)
            return _with_link(added, secret)
    search = request.args.get("search", "")
    return form.page("admin/users.html", page=list_users(db(), page_number(), search))


@blueprint.get("/users/<int:user_id>")
def user(user_id: int) -> str:
    return _user_page(living_user(db(), user_id), shown_secret())


@blueprint.post("/users/<int:user_id>/role")
def change_role(user_id: int) -> ResponseReturnValue:
    with admin_action() as admin:
        admin.set_role(living_user(db(), user_id), request.form.get("role", ""))
    return redirect(
        url_for("admin_users.user", user_id=user_id) if member().is_admin else url_for("bots.mine"),
        303,
    )


@blueprint.post("/users/<int:user_id>/suspension")
def user_suspension(user_id: int) -> ResponseReturnValue:
    with admin_action() as admin:
        admin.suspend_user(living_user(db(), user_id), bool(request.form.get("suspended")))
    return redirect(url_for("admin_users.user", user_id=user_id), 303)


@blueprint.post("/users/<int:user_id>/link")
def password_link(user_id: int) -> ResponseReturnValue:
    found, secret = living_user(db(), user_id), NewSecret()
    with admin_action() as admin:
        admin.issue_password_link(found, secret.value)
    return _with_link(found, secret)


@blueprint.post("/users/<int:user_id>/tokens/<int:token_id>/revoke")
def revoke_token(user_id: int, token_id: int) -> ResponseReturnValue:
    with admin_action() as admin:
        admin.revoke_token(living_user(db(), user_id), token_id)
    return redirect(url_for("admin_users.user", user_id=user_id), 303)


@blueprint.post("/bots/<int:bot_id>/suspension")
def bot_suspension(bot_id: int) -> ResponseReturnValue:
    with admin_action() as admin:
        admin.suspend_bot(bot_id, bool(request.form.get("suspended")))
    return redirect(url_for("bots.bot", bot_id=bot_id), 303)


def _with_link(user: User, secret: NewSecret) -> ResponseReturnValue:
    return secret.show(url_for(".user", user_id=user.id), partial(_user_page, user))


def _user_page(user: User, secret: str | None) -> str:
    link = live_link(db(), secret) if secret else None
    is_theirs = link and link.user_id == user.id
    return render_template(
        "admin/user.html",
        user=user,
        roles=ROLES,
        bots=bots_of(db(), user),
        stored=stored_bytes(db(), user),
        tokens=tokens.tokens_of(db(), user),
        link=absolute_url(url_for("sign_in.welcome", secret=secret)) if is_theirs else None,
        days=LINK_DAYS,
    )
