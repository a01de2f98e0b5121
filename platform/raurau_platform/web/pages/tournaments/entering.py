"""Getting into a tournament: by an invitation link, and with a bot."""

from collections.abc import Iterator
from contextlib import contextmanager

from flask import Blueprint, flash, redirect, request
from flask.typing import ResponseReturnValue
from sqlalchemy.orm import Session
from wtforms import StringField
from wtforms.validators import InputRequired

from raurau_platform.accounts.models import User
from raurau_platform.accounts.users import add_user, hash_password
from raurau_platform.bots.models import Version
from raurau_platform.core.errors import Refused
from raurau_platform.core.names import NAME_LENGTH
from raurau_platform.storage.database import fetch
from raurau_platform.tournaments.entries import enter, entry_of, leave
from raurau_platform.tournaments.invitations import accept, deadline_of, find_invitation
from raurau_platform.tournaments.models import Tournament
from raurau_platform.web.common import limits
from raurau_platform.web.common.arrival import arrived_at
from raurau_platform.web.common.context import db, member, transaction, visitor
from raurau_platform.web.common.forms import Form, done, new_password
from raurau_platform.web.common.sessions import start_session
from raurau_platform.web.common.uploading import take_upload
from raurau_platform.web.pages.tournaments.common import path_of

blueprint = Blueprint("tournaments_entering", __name__, url_prefix="/tournaments")


class NewAccountForm(Form):
    name = StringField(
        "User name", [InputRequired()], description="Everyone sees it, so a nickname will do."
    )
    password = new_password("Password")


@blueprint.route("/invitations/<secret>", methods=["GET", "POST"])
def invitation(secret: str) -> ResponseReturnValue:
    """It works while sign-up is closed. Only the POST uses it up, as mail scanners open links."""
    user = visitor()
    found = find_invitation(db(), secret, user)
    if found.user_id:
        return redirect(path_of(found.tournament), 303)
    form: Form = Form() if user else NewAccountForm()
    if form.validate_on_submit():
        with form.refusals(), limits.sign_ups:
            password_hash = None if user else hash_password(form.password.data)
            with transaction() as session:
                student = user or add_user(session, form.name.data, password_hash)
                tournament = accept(session, secret, student)
            start_session(student)
            return done("You are on the class list. Now enter a bot.", path_of(tournament))
    return form.page("tournaments/invitation.html", invitation=found, deadline=deadline_of(found))


@blueprint.post("/<int:tournament_id>/entry")
def choose(tournament_id: int) -> ResponseReturnValue:
    user, tournament = member(), fetch(db(), Tournament, tournament_id)
    bot_id, version_id = request.form.get("choice", type=_bot_and_version) or (0, None)
    with _told("Your entry is saved."), limits.entries, transaction() as session:
        enter(
            session,
            tournament_id,
            user,
            bot_id,
            version_id,
            request.form.get("code", ""),
            arrived_at(),
        )
    return redirect(path_of(tournament), 303)


@blueprint.post("/<int:tournament_id>/upload")
def upload(tournament_id: int) -> ResponseReturnValue:
    """Upload and enter in one step. It becomes the next version of the bot entered, if any."""
    user, tournament = member(), fetch(db(), Tournament, tournament_id)
    with _told(), limits.uploads:
        file, entry = request.files.get("file"), entry_of(tournament, user)
        if not (file and file.filename):
            raise Refused("Choose a .py or .zip file, or a .wasm.")
        name = entry.bot.name if entry else _public_name(user)
        code = request.form.get("code", "")

        def enter_it(session: Session, version: Version) -> None:
            enter(session, tournament_id, user, version.bot_id, None, code, version.created_at)

        take_upload(file, name, enter_it).flash()
    return redirect(path_of(tournament), 303)


@blueprint.post("/<int:tournament_id>/leave")
def withdraw(tournament_id: int) -> ResponseReturnValue:
    user, tournament = member(), fetch(db(), Tournament, tournament_id)
    with _told("Your entry is withdrawn."), transaction() as session:
        leave(session, tournament_id, user, arrived_at())
    return redirect(path_of(tournament), 303)


def _public_name(user: User) -> str:
    """Never the file's name, which is often the student's own."""
    return request.form.get("name", "").strip() or f"{user.name[: NAME_LENGTH - 6]}'s bot"


def _bot_and_version(choice: str) -> tuple[int, int | None]:
    bot, _, version = choice.partition("/")
    return int(bot), int(version) if version else None


@contextmanager
def _told(success: str = "") -> Iterator[None]:
    """These forms sit on a page that polls its own address, so they always lead back to it."""
    try:
        yield
    except Refused as error:
        flash(str(error)[:500], "error")
    else:
        if success:
            flash(success, "success")
