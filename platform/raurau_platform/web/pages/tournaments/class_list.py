"""The organiser's pages for the class list: its preview, and each student's exceptions."""

from contextlib import suppress
from datetime import timedelta

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from raurau_platform.core.errors import Refused
from raurau_platform.core.plurals import counted
from raurau_platform.grading.class_lists.layout import TwoReadings
from raurau_platform.grading.class_lists.reading import ParsedList, read_class_list
from raurau_platform.grading.class_lists.rows import column_samples
from raurau_platform.grading.class_lists.updating import Change
from raurau_platform.grading.tables.opening import NeedsChoice
from raurau_platform.services.tournaments import apply_action
from raurau_platform.storage.columns import now
from raurau_platform.tournaments import invitations, students
from raurau_platform.tournaments.entries import lock_tournament
from raurau_platform.tournaments.forfeits import forfeits_of
from raurau_platform.tournaments.grades import entry_labels
from raurau_platform.tournaments.models import Tournament
from raurau_platform.tournaments.organising import OrganiserAction
from raurau_platform.web.context import db, member, transaction
from raurau_platform.web.handling.downloads import heavy
from raurau_platform.web.pages.tournaments.common import own_tournament, page_context
from raurau_platform.web.pages.tournaments.forms import ClassListForm, OwnDeadlineForm, StudentForm
from raurau_platform.web.pages.tournaments.organising import manage_page
from raurau_platform.web.rendering.forms import Form, done

blueprint = Blueprint(
    "tournaments_class_list", __name__, url_prefix="/tournaments/<int:tournament_id>/class-list"
)


@heavy
@blueprint.post("/preview")
def preview(tournament_id: int) -> ResponseReturnValue:
    tournament, form = own_tournament(tournament_id), ClassListForm()
    if form.validate():
        with form.refusals():
            try:
                return _preview_page(tournament, form, _read(form))
            except NeedsChoice as doubt:
                return form.choice_page(tournament, doubt)
    return _refused_page(tournament, form)


@blueprint.post("")
def add_students(tournament_id: int) -> ResponseReturnValue:
    """Add or update the students whose lines were ticked in the preview."""
    tournament, form = own_tournament(tournament_id), ClassListForm()
    lines = request.form.getlist("line", type=int)
    if form.validate():
        with form.refusals():
            found = _read(form)
            with transaction() as session:
                tournament = lock_tournament(session, tournament_id)
                invited = invitations.invite(session, tournament, found, lines)
            updated = f", and updated {invited.updated}" if invited.updated else ""
            message = f"Added {counted(invited.added, 'student')}{updated}."
            return done(message, _list_path(tournament))
    return _refused_page(tournament, form)


@blueprint.post("/accounts")
def add_account(tournament_id: int) -> ResponseReturnValue:
    tournament, form = own_tournament(tournament_id), Form()
    with form.refusals():
        with transaction() as session:
            name = request.form.get("account", "")
            found = students.student_for_account(
                session, lock_tournament(session, tournament_id), name
            )
        return redirect(_student_path(tournament, found.id), 303)
    return manage_page(tournament, form)


@blueprint.get("/<int:invitation_id>")
def student(tournament_id: int, invitation_id: int) -> ResponseReturnValue:
    return _student_page(own_tournament(tournament_id), invitation_id)


@blueprint.post("/<int:invitation_id>")
def act(tournament_id: int, invitation_id: int) -> ResponseReturnValue:
    tournament, kind = own_tournament(tournament_id), request.form.get("kind", "")
    is_deadline = kind == "extend" and "deadline" in request.form
    form = OwnDeadlineForm() if is_deadline else StudentForm() if kind == "correct" else Form()
    if form.validate():
        with form.refusals():
            entry_id = request.form.get("entry", type=int)
            action = OrganiserAction(
                "untie" if kind == "tie" and entry_id is None else kind,
                student_id=invitation_id,
                entry_id=entry_id,
                deadline=form.moment(form.deadline) if isinstance(form, OwnDeadlineForm) else None,
                name=request.form.get("name", ""),
                details=request.form.get("details"),
            )
            _apply_action(tournament, action)
            return done(
                "Saved, and noted in the tournament's log.",
                _student_path(tournament, invitation_id),
            )
    if kind == "restore":
        return manage_page(tournament, form)
    return _student_page(tournament, invitation_id, form)


@blueprint.post("/<int:invitation_id>/remove")
def remove_student(tournament_id: int, invitation_id: int) -> ResponseReturnValue:
    tournament = own_tournament(tournament_id)
    _apply_action(tournament, OrganiserAction("remove", student_id=invitation_id))
    return done("The student is removed. You can put them back below.", _list_path(tournament))


def _apply_action(tournament: Tournament, action: OrganiserAction) -> None:
    with transaction() as session:
        apply_action(session, tournament.id, member(), action)


def _chosen_columns() -> list[int]:
    return request.form.getlist("column", type=int)


def _read(form: ClassListForm) -> ParsedList:
    try:
        return read_class_list(form.text(), _chosen_columns(), form.first_line.data)
    except TwoReadings as doubt:
        raise Refused(f"{doubt.cause} Choose below how to read it.") from None


def _refused_page(tournament: Tournament, form: ClassListForm) -> ResponseReturnValue:
    """The preview, as long as there is a table whose columns could be chosen."""
    with suppress(Refused):
        if column_samples(form.students.data or ""):
            return _preview_page(tournament, form, None)
    return manage_page(tournament, form)


def _preview_page(
    tournament: Tournament, form: ClassListForm, found: ParsedList | None
) -> ResponseReturnValue:
    return form.page(
        "tournaments/preview.html",
        **page_context(tournament),
        found=found,
        changes=invitations.compare_with_list(db(), tournament, found.students if found else {}),
        Change=Change,
        samples=column_samples(form.students.data or ""),
        chosen=_chosen_columns(),
    )


def _student_page(
    tournament: Tournament, invitation_id: int, sent: Form | None = None
) -> ResponseReturnValue:
    """`sent` is the form that was refused."""
    found = students.find(db(), tournament, invitation_id)
    listed = invitations.class_list(db(), tournament)
    until = found.until or max(tournament.deadline, now()) + timedelta(days=1)
    page = render_template(
        "tournaments/student.html",
        **page_context(tournament),
        each=next(each for each in listed if each.invitation is found),
        labels=entry_labels(db(), tournament),
        forfeits=forfeits_of(db(), tournament),
        has_time_left=found.until and found.until > now(),
        refusals=sent.form_errors if sent else [],
        name_form=sent if isinstance(sent, StudentForm) else StudentForm(None, obj=found),
        time_form=sent
        if isinstance(sent, OwnDeadlineForm)
        else OwnDeadlineForm(None, deadline=until),
    )
    return page, sent.status if sent else 200


def _list_path(tournament: Tournament) -> str:
    return url_for("tournaments_organising.manage", tournament_id=tournament.id)


def _student_path(tournament: Tournament, invitation_id: int) -> str:
    return url_for(".student", tournament_id=tournament.id, invitation_id=invitation_id)
