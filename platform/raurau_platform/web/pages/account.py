"""One's own account: password, API tokens, and deleting it."""

from flask import Blueprint, render_template, url_for
from flask.typing import ResponseReturnValue
from wtforms import BooleanField, PasswordField, StringField
from wtforms.validators import InputRequired

from raurau_platform.accounts import tokens
from raurau_platform.accounts.users import confirm_password, hash_password, set_password
from raurau_platform.services.moderation import delete_account
from raurau_platform.web.context import db, member, transaction
from raurau_platform.web.rendering.forms import Form, done, new_password
from raurau_platform.web.security import rate_limits as limits
from raurau_platform.web.security.new_secrets import NewSecret, shown_secret
from raurau_platform.web.security.sessions import end_session, start_session

blueprint = Blueprint("account", __name__, url_prefix="/account")


class PasswordForm(Form):
    current = PasswordField("Current password", [InputRequired()])
    new = new_password("New password")
    keep_tokens = BooleanField("Keep my API tokens. Otherwise they are revoked.")


class TokenForm(Form):
    label = StringField("Label", [InputRequired()], description="Where you will use it.")


class DeleteForm(Form):
    password = PasswordField("Your password", [InputRequired()])


@blueprint.before_request
def members_only() -> None:
    member()


@blueprint.get("")
def account() -> ResponseReturnValue:
    return _page(shown_secret())


@blueprint.post("/password")
def change_password() -> ResponseReturnValue:
    form: Form = PasswordForm()
    if form.validate():
        with form.refusals(), limits.own_password:
            confirm_password(member(), form.current.data)
            password_hash = hash_password(form.new.data)
            with transaction() as session:
                set_password(session, member(), password_hash)
                if not form.keep_tokens.data:
                    tokens.revoke_all_tokens(session, member())
            start_session(member())
            fate = "still work" if form.keep_tokens.data else "are revoked"
            return done(
                f"Your password is changed, and other browsers are signed out. API tokens {fate}.",
                url_for("account.account"),
            )
    return _page(password_form=form), form.status


@blueprint.post("/tokens")
def make_token() -> ResponseReturnValue:
    form: Form = TokenForm()
    if form.validate():
        with form.refusals():
            secret = NewSecret()
            with transaction() as session:
                tokens.make_token(session, member(), form.label.data, secret.value)
            return secret.show_at(url_for(".account"))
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
            end_session()
            return done("Your account is deleted.", url_for("home.home"))
    return _page(delete_form=form), form.status


def _page(secret: str | None = None, **context: object) -> str:
    blank = {
        "password_form": PasswordForm(formdata=None),
        "token_form": TokenForm(formdata=None),
        "delete_form": DeleteForm(formdata=None),
    }
    held = tokens.tokens_of(db(), member())
    token = tokens.token_of(secret) if secret else ""
    new = token if tokens.user_of_token(db(), token) else None
    return render_template("accounts/account.html", tokens=held, new_token=new, **blank | context)
