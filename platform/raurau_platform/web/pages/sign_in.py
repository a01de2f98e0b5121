"""The ways in and out: signing up, signing in, and one-time links."""

import re

from flask import Blueprint, redirect, request, url_for
from flask.typing import ResponseReturnValue
from wtforms import PasswordField, StringField
from wtforms.validators import InputRequired

from raurau_platform.accounts import users
from raurau_platform.accounts.links import find_link, use_link
from raurau_platform.policy.arena import the_arena
from raurau_platform.web.context import db, transaction, visitor
from raurau_platform.web.rendering.forms import Form, done, new_password
from raurau_platform.web.security import rate_limits as limits
from raurau_platform.web.security.sessions import end_session, start_session

blueprint = Blueprint("sign_in", __name__)

# One slash, then no second one, nor anything that a browser would drop or take for one.
_OWN_PATH = re.compile(r"/(?!/)[^\\\x00-\x20\x7f]{0,2000}")


class SignInForm(Form):
    name = StringField("Name", [InputRequired()])
    password = PasswordField("Password", [InputRequired()])


class SignUpForm(Form):
    name = StringField("Name", [InputRequired()], description="Shown beside your bots.")
    password = new_password("Password")
    code = StringField("Sign-up code", description="Whoever runs this arena has it.")


@blueprint.route("/sign-up", methods=["GET", "POST"])
def sign_up() -> ResponseReturnValue:
    if visitor() and request.method == "GET":
        return redirect(_next_path(url_for("bots.mine")))
    form: Form = SignUpForm()
    if form.validate_on_submit():
        with form.refusals(), limits.sign_ups:
            password_hash = users.hash_password(form.password.data)
            with transaction() as session:
                user = users.sign_up(session, form.name.data, password_hash, form.code.data or "")
            start_session(user)
            return done(f"Welcome, {user.name}.", _next_path(url_for("versions.upload")))
    return form.page("accounts/sign_up.html", mode=the_arena(db()).sign_up)


@blueprint.route("/sign-in", methods=["GET", "POST"])
def sign_in() -> ResponseReturnValue:
    if visitor() and request.method == "GET":
        return redirect(_next_path(url_for("bots.mine")))
    form: Form = SignInForm()
    if form.validate_on_submit():
        with (
            form.refusals(),
            limits.sign_ins,
            limits.wrong_passwords,
            limits.wrong_passwords_in_all,
        ):
            start_session(users.authenticate(db(), form.name.data, form.password.data))
            return redirect(_next_path(url_for("bots.mine")), 303)
    return form.page("accounts/sign_in.html")


@blueprint.post("/sign-out")
def sign_out() -> ResponseReturnValue:
    end_session()
    return done("You are signed out.", url_for("home.home"))


@blueprint.route("/welcome/<secret>", methods=["GET", "POST"])
def welcome(secret: str) -> ResponseReturnValue:
    """Only the POST uses the link up, as chat programs and mail scanners open links."""
    invited = find_link(db(), secret).user
    form: Form = SignUpForm()
    if invited:
        form.name.validators = []
    if form.validate_on_submit():
        with form.refusals():
            password_hash = users.hash_password(form.password.data)
            with transaction() as session:
                user = use_link(session, secret, password_hash, form.name.data)
            start_session(user)
            if invited:
                return done("Your password is set, and you are signed in.", url_for("bots.mine"))
            return done(
                "You are this arena's admin. Choose who may sign up.", url_for("admin.policy")
            )
    return form.page("accounts/welcome.html", invited=invited)


def _next_path(default: str) -> str:
    """Where the visitor was going, if that is on this site."""
    path = request.args.get("next", "")
    return path if _OWN_PATH.fullmatch(path) else default
