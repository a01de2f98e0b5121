"""Getting into a tournament: by an invitation link, and with a bot."""

from collections.abc import Iterator
from contextlib import contextmanager

from flask import Blueprint, Response, flash, redirect, request
from flask.typing import ResponseReturnValue
from sqlalchemy import select
from wtforms import StringField
from wtforms.validators import InputRequired

from raurau_platform.accounts.users import add_user, hash_password
from raurau_platform.bots.models import Version
from raurau_platform.core.errors import Refused
from raurau_platform.storage.database import fetch
from raurau_platform.tournaments.hand_ins import Destination, enter, leave
from raurau_platform.tournaments.invitations import accept, find_invitation
from raurau_platform.tournaments.models import HandIn, Tournament
from raurau_platform.web.context import db, member, settings, transaction, visitor
from raurau_platform.web.handling.arrival import arrived_at
from raurau_platform.web.handling.uploading import note_refusal, take_entry
from raurau_platform.web.pages.tournaments.common import path_of
from raurau_platform.web.rendering.forms import Form, done, new_password
from raurau_platform.web.security import rate_limits as limits
from raurau_platform.web.security.sessions import start_session

blueprint = Blueprint("tournaments_entering", __name__, url_prefix="/tournaments")

_UPLOAD_ROUTES = {
    "versions.upload",
    "tournaments_entering.upload",
    "api_bots.upload",
    "api_entering.upload",
}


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
            return done(
                "You are on the class list. Your uploads count until the deadline.",
                path_of(tournament),
            )
    return form.page("tournaments/invitation.html", invitation=found)


@blueprint.post("/<int:tournament_id>/entry")
def choose(tournament_id: int) -> ResponseReturnValue:
    user, tournament = member(), fetch(db(), Tournament, tournament_id)
    bot_id, version_id = request.form.get("choice", type=_bot_and_version) or (0, None)
    with _flash_outcome("Your entry is saved."), limits.entries, transaction() as session:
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
    """Upload and enter in one step."""
    member()
    tournament = fetch(db(), Tournament, tournament_id)
    with _flash_outcome(), limits.uploads:
        file, sent = request.files.get("file"), request.form
        if not (file and file.filename):
            raise Refused("Choose a .py or .zip file, or a .wasm.")
        to = Destination(tournament_id, sent.get("code", ""))
        take_entry(file, sent.get("name", ""), to).flash()
    return redirect(path_of(tournament), 303)


@blueprint.post("/<int:tournament_id>/leave")
def withdraw(tournament_id: int) -> ResponseReturnValue:
    user, tournament = member(), fetch(db(), Tournament, tournament_id)
    with _flash_outcome("Your entry is withdrawn."), transaction() as session:
        leave(session, tournament_id, user, arrived_at())
    return redirect(path_of(tournament), 303)


@blueprint.after_app_request
def note_oversized_upload(response: Response) -> Response:
    """An upload that is too large never reaches its route, but its sender has still tried."""
    if response.status_code == 413 and request.endpoint in _UPLOAD_ROUTES and visitor():
        tournament_id = (request.view_args or {}).get("tournament_id")
        reason = f"It is larger than {settings().upload_mb} MB."
        note_refusal(reason, Destination(tournament_id) if tournament_id else None)
    return response


@blueprint.app_template_global()
def hand_ins_of(version: Version) -> list[HandIn]:
    """A version's verdict in each tournament that it was handed in to, for its own page."""
    rows = db().scalars(select(HandIn).filter_by(version_id=version.id).order_by(HandIn.id))
    return list({each.tournament_id: each for each in rows}.values())


def _bot_and_version(choice: str) -> tuple[int, int | None]:
    bot, _, version = choice.partition("/")
    return int(bot), int(version) if version else None


@contextmanager
def _flash_outcome(success: str = "") -> Iterator[None]:
    """These forms sit on a page that polls its own address, so they always lead back to it."""
    try:
        yield
    except Refused as error:
        flash(str(error)[:500], "error")
    else:
        if success:
            flash(success, "success")
