"""Uploading a version, and its page: the verdict, the log and the code."""

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_wtf.file import FileField, FileRequired
from wtforms import StringField
from wtforms.validators import InputRequired

from raurau_platform.bots.code import source_zip
from raurau_platform.bots.models import Bot, Version
from raurau_platform.bots.ownership import own_version
from raurau_platform.bots.queries import bots_of
from raurau_platform.bots.source_view import read_source
from raurau_platform.bots.uploads import checks_ahead
from raurau_platform.core.names import NAME_LENGTH, name_key
from raurau_platform.ladders.leaderboard import standings_of
from raurau_platform.ladders.manage import all_ladders, ladder_named
from raurau_platform.ladders.participation import participations
from raurau_platform.policy.arena import the_arena
from raurau_platform.queue.slots import bots_python
from raurau_platform.services import lifecycle
from raurau_platform.services.deletion import delete_code
from raurau_platform.services.quarantine import lift_quarantine
from raurau_platform.services.status import why_matches_wait, why_uploads_wait
from raurau_platform.storage.database import fetch
from raurau_platform.web.context import db, member, settings, transaction, visitor
from raurau_platform.web.handling.uploading import take_upload
from raurau_platform.web.rendering.forms import Form, done
from raurau_platform.web.rendering.highlighting import coloured
from raurau_platform.web.security import rate_limits as limits

blueprint = Blueprint("versions", __name__)


class UploadForm(Form):
    file = FileField("Your bot", [FileRequired("Choose a .py or .zip file, or a .wasm.")])
    name = StringField(
        "Bot's name",
        [InputRequired("Give the bot a name.")],
        description="Everyone sees it, so leave your real name out. To upload a new version, "
        "use the same name again.",
        render_kw={"maxlength": NAME_LENGTH},
    )


@blueprint.route("/upload", methods=["GET", "POST"])
def upload() -> ResponseReturnValue:
    user = member()
    form: Form = UploadForm(name=request.args.get("name"))
    if form.validate_on_submit():
        form.name.data = _name_today(form.name.data, bots_of(db(), user))
        with form.refusals(), limits.uploads:
            receipt = take_upload(form.file.data, form.name.data)
            receipt.flash()
            return redirect(url_for(".version", version_id=receipt.version.id), 303)
    return form.page(
        "bots/upload.html",
        bots=bots_of(db(), user),
        settings=settings(),
        arena=the_arena(db()),
        ladders=all_ladders(db()),
        problem=why_uploads_wait(db()),
        python=bots_python(db()),
    )


def _name_today(typed: str, bots: list[Bot]) -> str:
    """The name of the bot that the form meant, which may have been renamed since it was shown."""
    for bot in bots:
        shown_as = request.form.get(f"name-of-{bot.id}")
        if shown_as and name_key(shown_as) == name_key(typed):
            return bot.name
    return typed


@blueprint.get("/versions/<int:version_id>")
def version(version_id: int) -> str:
    found = fetch(db(), Version, version_id)
    may_read, checking = found.bot.is_open_to(visitor()), found.status == "checking"
    source = None
    if may_read and not checking and (found.size or found.bot.is_house):
        source = read_source(source_zip(db(), found, visitor()), request.args.get("file"))
    return render_template(
        "bots/version.html",
        version=found,
        may_read=may_read,
        ahead=checks_ahead(db(), found) if checking else None,
        problem=why_uploads_wait(db()) if checking else why_matches_wait(db()),
        standings=standings_of(db(), found),
        participations=participations(db(), found),
        source=source,
        coloured=coloured,
    )


@blueprint.post("/versions/<int:version_id>/activate")
def activate(version_id: int) -> ResponseReturnValue:
    with transaction() as session:
        found = own_version(session, member(), version_id)
        lifecycle.activate(session, found)
    return done(f"Version {found.number} plays again.", url_for("bots.bot", bot_id=found.bot_id))


@blueprint.post("/versions/<int:version_id>/ladders/<name>/lift-quarantine")
def lift(version_id: int, name: str) -> ResponseReturnValue:
    with transaction() as session:
        user, found = member(), fetch(session, Version, version_id)
        lift_quarantine(session, user, ladder_named(session, name), found)
    return done(
        f"The quarantine of version {found.number} on {name} is lifted.",
        url_for("bots.bot", bot_id=found.bot_id, ladder=name, version=found.number),
    )


@blueprint.post("/versions/<int:version_id>/delete-code")
def remove_code(version_id: int) -> ResponseReturnValue:
    with transaction() as session:
        found = own_version(session, member(), version_id)
        delete_code(session, found)
    return done(
        f"The code of version {found.number} is deleted.", url_for("bots.bot", bot_id=found.bot_id)
    )
