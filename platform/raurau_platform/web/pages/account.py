"""One's own account: password, API tokens, and deleting it."""

from flask import Blueprint, render_template, url_for
from flask.typing import ResponseReturnValue
from flask_login import logout_user
from wtforms import PasswordField, StringField
from wtforms.validators import InputRequired

from raurau_platform.accounts import tokens
from raurau_platform.accounts.users import confirm_password, hash_password, set_password
from raurau_platform.services.moderation import delete_account
from raurau_platform.web.common import limits
from raurau_platform.web.common.context import db, member, transaction
from raurau_platform.web.common.forms import Form, done, new_password
from raurau_platform.web.common.security import start_session

blueprint = Blueprint("account", __name__, url_prefix="/account")


class PasswordForm(Form):
    current = PasswordField("Current password", [InputRequired()])
    new = new_password("New password")


class TokenForm(Form):
    label = StringField("Label", [InputRequired()], description="Where you will use it.")


class DeleteForm(Form):
    password = PasswordField("Your password", [InputRequired()])


@blueprint.before_request
def members_only() -> None:
    member()


@blueprint.get("")
def account() -> ResponseReturnValue:
    return _page()


@blueprint.post("/password")
def change_password() -> ResponseReturnValue:
    form: Form = PasswordForm()
    if form.validate():
        with form.refusals(), limits.own_password:
            confirm_password(member(), form.current.data)
            password_hash = hash_password(form.new.data)
            with transaction():
                set_password(member(), password_hash)
            start_session(member())
            return done(
                "Your password is changed, and other browsers are signed out.",
                url_for("account.account"),
            )
    return _page(password_form=form), form.status


@blueprint.post("/tokens")
def make_token() -> ResponseReturnValue:
    form: Form = TokenForm()
    if form.validate():
        with form.refusals():
            with transaction() as session:
                secret = tokens.make_token(session, member(), form.label.data)
            # Shown at once: a flashed message would put the secret in the cookie.
            return _page(secret=secret), {"Cache-Control": "no-store"}
    return _page(token_form=form), form.status


@blueprint.post("/tokens/<int:token_id>/revoke")
def revoke_token(token_id: int) -> ResponseReturnValue:
    with transaction() as session:
        tokens.revoke_token(session, member(), token_id)
    return done("The token is revoked.", url_for("account.account"))


@blueprint.post("/delete")
def delete() -> ResponseReturnValue:
    form: Form = DeleteForm()
    if form.validate():
        with form.refusals(), limits.own_password:
            confirm_password(member(), form.password.data)
            with transaction() as session:
                delete_account(session, member())
            logout_user()
            return done("Your account is deleted.", url_for("home.home"))
    return _page(delete_form=form), form.status


def _page(**context: object) -> str:
    blank = {
        "password_form": PasswordForm(formdata=None),
        "token_form": TokenForm(formdata=None),
        "delete_form": DeleteForm(formdata=None),
    }
    held = tokens.tokens_of(db(), member())
    return render_template("accounts/account.html", tokens=held, **blank | context)
