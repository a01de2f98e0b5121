"""Admin pages: users, their roles, and suspending them or their bots."""

from flask import redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from wtforms import SelectChoice, SelectField, StringField
from wtforms.validators import InputRequired

from raurau_platform.accounts import tokens
from raurau_platform.accounts.links import LINK_DAYS, live_link
from raurau_platform.accounts.models import ROLES
from raurau_platform.accounts.users import existing_user, list_users
from raurau_platform.bots.queries import bots_of
from raurau_platform.bots.uploads import stored_bytes
from raurau_platform.web.context import absolute_url, db, member
from raurau_platform.web.pages.admin.common import admin_action, admin_blueprint
from raurau_platform.web.rendering.forms import Form, page_number
from raurau_platform.web.security.new_secrets import NewSecret, shown_secret
from raurau_platform.web.security.sessions import stay_signed_in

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
            return secret.show_at(url_for(".user", user_id=added.id))
    search = request.args.get("search", "")
    return form.page("admin/users.html", page=list_users(db(), page_number(), search))


@blueprint.get("/users/<int:user_id>")
def user(user_id: int) -> str:
    user, secret = existing_user(db(), user_id), shown_secret()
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


@blueprint.post("/users/<int:user_id>/role")
def change_role(user_id: int) -> ResponseReturnValue:
    with admin_action() as admin:
        admin.set_role(existing_user(db(), user_id), request.form.get("role", ""))
    return redirect(
        url_for("admin_users.user", user_id=user_id) if member().is_admin else url_for("bots.mine"),
        303,
    )


@blueprint.post("/users/<int:user_id>/suspension")
def user_suspension(user_id: int) -> ResponseReturnValue:
    with admin_action() as admin:
        admin.suspend_user(existing_user(db(), user_id), bool(request.form.get("suspended")))
    return redirect(url_for("admin_users.user", user_id=user_id), 303)


@blueprint.post("/users/<int:user_id>/link")
def password_link(user_id: int) -> ResponseReturnValue:
    found, secret = existing_user(db(), user_id), NewSecret()
    with admin_action() as admin:
        admin.issue_password_link(found, secret.value)
        if found.id == member().id:  # or the page that shows the link would be closed to them
            stay_signed_in(db(), found)
    return secret.show_at(url_for(".user", user_id=user_id))


@blueprint.post("/users/<int:user_id>/tokens/<int:token_id>/revoke")
def revoke_token(user_id: int, token_id: int) -> ResponseReturnValue:
    with admin_action() as admin:
        admin.revoke_token(existing_user(db(), user_id), token_id)
    return redirect(url_for("admin_users.user", user_id=user_id), 303)


@blueprint.post("/bots/<int:bot_id>/suspension")
def bot_suspension(bot_id: int) -> ResponseReturnValue:
    with admin_action() as admin:
        admin.suspend_bot(bot_id, bool(request.form.get("suspended")))
    return redirect(url_for("bots.bot", bot_id=bot_id), 303)
