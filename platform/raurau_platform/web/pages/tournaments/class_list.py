"""The organiser's pages for the class list: its preview, and each student's exceptions."""

from contextlib import suppress
from datetime import timedelta

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from raurau_platform.core.errors import Refused
from raurau_platform.core.plurals import counted
from raurau_platform.services.tournaments import carry_out
from raurau_platform.storage.columns import now
from raurau_platform.tournaments import invitations, students
from raurau_platform.tournaments.class_lists.layout import TwoReadings
from raurau_platform.tournaments.class_lists.reading import ParsedList, read_class_list
from raurau_platform.tournaments.class_lists.rows import column_samples
from raurau_platform.tournaments.entries import locked
from raurau_platform.tournaments.grades import entry_labels
from raurau_platform.tournaments.models import Tournament
from raurau_platform.tournaments.organising import Order
from raurau_platform.web.common.context import db, member, transaction
from raurau_platform.web.common.forms import Form, done
from raurau_platform.web.pages.tournaments.common import own_tournament, page_context
from raurau_platform.web.pages.tournaments.forms import ClassListForm, OwnDeadlineForm, StudentForm
from raurau_platform.web.pages.tournaments.organising import manage_page

blueprint = Blueprint(
    "tournaments_class_list", __name__, url_prefix="/tournaments/<int:tournament_id>/class-list"
)

_SKIPPED_NAMED = 5


@blueprint.post("/preview")
def preview(tournament_id: int) -> ResponseReturnValue:
    tournament, form = own_tournament(tournament_id), ClassListForm()
    if form.validate():
        with form.refusals():
            return _preview_page(tournament, form, _read(form))
    return _refused_page(tournament, form)


@blueprint.post("")
def add_students(tournament_id: int) -> ResponseReturnValue:
    """The preview sends the lines that were ticked. A script may send just the text."""
    tournament, form, sent = own_tournament(tournament_id), ClassListForm(), request.form
    lines = sent.getlist("line", type=int) if "previewed" in sent else None
    if form.validate():
        with form.refusals():
            found = _read(form)
            with transaction() as session:
                added, skipped = invitations.invite(
                    session, locked(session, tournament_id), found, lines
                )
            if skipped and lines is None:
                named = "; ".join(f"{s.text} ({s.reason})" for s in skipped[:_SKIPPED_NAMED])
                flash(f"On the list already, or no students: {named}.", "info")
            return done(f"Added {counted(added, 'student')}.", _list_path(tournament))
    return _refused_page(tournament, form)


@blueprint.post("/accounts")
def add_account(tournament_id: int) -> ResponseReturnValue:
    tournament, form = own_tournament(tournament_id), Form()
    with form.refusals():
        with transaction() as session:
            name = request.form.get("account", "")
            found = students.of_account(session, locked(session, tournament_id), name)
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
            order = Order(
                "untie" if kind == "tie" and entry_id is None else kind,
                student_id=invitation_id,
                entry_id=entry_id,
                deadline=form.moment(form.deadline) if isinstance(form, OwnDeadlineForm) else None,
                name=request.form.get("name", ""),
                details=request.form.get("details"),
            )
            _carry_out(tournament, order)
            return done(
                "Saved, and listed among the acts.", _student_path(tournament, invitation_id)
            )
    if kind == "restore":
        return manage_page(tournament, form)
    return _student_page(tournament, invitation_id, form)


@blueprint.post("/<int:invitation_id>/remove")
def remove_student(tournament_id: int, invitation_id: int) -> ResponseReturnValue:
    tournament = own_tournament(tournament_id)
    _carry_out(tournament, Order("remove", student_id=invitation_id))
    return done("The student is removed. You can put them back below.", _list_path(tournament))


def _carry_out(tournament: Tournament, order: Order) -> None:
    with transaction() as session:
        carry_out(session, tournament.id, member(), order)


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
        marks=invitations.compare_with_list(db(), tournament, found) if found else {},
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
