"""The organiser's pages: creating a tournament, its acts, and its class list."""

from datetime import timedelta

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from raurau_platform.brackets.planning import Plan, propose
from raurau_platform.core.plurals import counted
from raurau_platform.queue.slots import match_slots
from raurau_platform.services.tournaments import carry_out
from raurau_platform.storage.columns import now
from raurau_platform.storage.database import fetch
from raurau_platform.tournaments.entries import locked
from raurau_platform.tournaments.invitations import class_list, invite, uninvite
from raurau_platform.tournaments.models import Tournament
from raurau_platform.tournaments.organising import (
    ACTS,
    Order,
    create_tournament,
    require_organiser,
    require_running_it,
)
from raurau_platform.web.common.arrival import see_it_start
from raurau_platform.web.common.context import db, member, transaction
from raurau_platform.web.common.forms import Form, done
from raurau_platform.web.pages.tournaments.common import page_context
from raurau_platform.web.pages.tournaments.forms import ClassListForm, TimesForm, TournamentForm

blueprint = Blueprint("tournaments_organising", __name__, url_prefix="/tournaments")

_REPEATS_NAMED = 5


@blueprint.route("/new", methods=["GET", "POST"])
def new() -> ResponseReturnValue:
    require_organiser(user := member())
    deadline = now().replace(minute=0) + timedelta(days=7)
    form, plan = TournamentForm(deadline=deadline, starts_at=deadline + timedelta(days=1)), None
    if form.is_submitted():
        form.drop_unused(is_plan="plan" in request.form)
    if form.validate_on_submit():
        with form.refusals():
            if "plan" in request.form:
                plan = _plan(form)
            else:
                with transaction() as session:
                    created = create_tournament(
                        session,
                        user,
                        form.name.data or "",
                        form.to_format(),
                        form.rules.form.to_rules(players=2),
                        form.clock.form.to_clock(),
                        form.moment(form.deadline),
                        form.moment(form.starts_at),
                        form.join_code.data or "",
                        form.house_bots.data,
                    )
                return done(
                    "The tournament is open for entries.",
                    url_for("tournaments_organising.manage", tournament_id=created.id),
                )
    return form.page("tournaments/new.html", plan=plan)


def _plan(form: TournamentForm) -> Plan:
    """Given a time to finish by, this writes the deals and the clock that fit into the form."""
    format, entries, slots = form.to_format(), form.expected.data or 2, match_slots(db())
    if form.finish_by.data is None:
        return Plan(format, form.clock.form.to_clock(), entries, slots)
    time = form.moment(form.finish_by) - form.moment(form.starts_at)
    plan = propose(format, entries, slots, time.total_seconds())
    form.deals.raw_data = [str(plan.format.deals)]
    for field in (form.clock.form.per_game, form.clock.form.per_decision):
        field.raw_data = [f"{getattr(plan.clock, field.short_name):g}"]
    return plan


@blueprint.get("/<int:tournament_id>/manage")
def manage(tournament_id: int) -> ResponseReturnValue:
    return _manage_page(_own(tournament_id))


@blueprint.post("/<int:tournament_id>/acts")
def act(tournament_id: int) -> ResponseReturnValue:
    tournament, sent, form = _own(tournament_id), request.form, Form()
    ids = sent.get("entry", type=int), sent.get("match", type=int)
    with form.refusals():
        return _carry_out(tournament, Order(sent.get("kind", ""), sent.get("note", ""), *ids))
    return _manage_page(tournament, form)


@blueprint.post("/<int:tournament_id>/times")
def reschedule(tournament_id: int) -> ResponseReturnValue:
    tournament, form = _own(tournament_id), TimesForm()
    if form.validate_on_submit():
        with form.refusals():
            deadline, starts_at = form.moment(form.deadline), form.moment(form.starts_at)
            return _carry_out(
                tournament, Order("reschedule", deadline=deadline, starts_at=starts_at)
            )
    return _manage_page(tournament, form)


@blueprint.post("/<int:tournament_id>/class-list")
def add_students(tournament_id: int) -> ResponseReturnValue:
    tournament, form = _own(tournament_id), ClassListForm()
    if form.validate_on_submit():
        with form.refusals():
            with transaction() as session:
                text = form.students.data or ""
                added, repeats = invite(session, locked(session, tournament_id), text)
            if repeats:
                names = "; ".join(repeats[:_REPEATS_NAMED]) + "; …" * (
                    len(repeats) > _REPEATS_NAMED
                )
                flash(f"On the list already: {names}. Add an initial to tell two apart.", "info")
            return done(
                f"Added {counted(added, 'student')}.",
                url_for("tournaments_organising.manage", tournament_id=tournament.id),
            )
    return _manage_page(tournament, form)


@blueprint.post("/<int:tournament_id>/class-list/<int:invitation_id>/remove")
def remove_student(tournament_id: int, invitation_id: int) -> ResponseReturnValue:
    tournament = _own(tournament_id)
    with transaction() as session:
        uninvite(session, tournament, invitation_id)
    return redirect(
        url_for("tournaments_organising.manage", tournament_id=tournament.id, _anchor="class-list"),
        303,
    )


def _own(tournament_id: int) -> Tournament:
    user = member()
    return require_running_it(fetch(db(), Tournament, tournament_id), user)


def _carry_out(tournament: Tournament, order: Order) -> ResponseReturnValue:
    with transaction() as session:
        carry_out(session, tournament.id, member(), order)
    if order.kind == "start":
        see_it_start(tournament)
    what = "disqualified the entry" if order.kind == "disqualify" else ACTS[order.kind]
    return done(
        f"You {what}.", url_for("tournaments_organising.manage", tournament_id=tournament.id)
    )


def _manage_page(tournament: Tournament, sent: Form | None = None) -> ResponseReturnValue:
    """`sent` is the form that was refused."""
    times = TimesForm(formdata=None, deadline=tournament.deadline, starts_at=tournament.starts_at)
    page = render_template(
        "tournaments/manage.html",
        **page_context(tournament),
        refusals=sent.form_errors if sent else [],
        times=sent if isinstance(sent, TimesForm) else times,
        paste=sent if isinstance(sent, ClassListForm) else ClassListForm(formdata=None),
        students=class_list(db(), tournament),
    )
    return page, sent.status if sent else 200
