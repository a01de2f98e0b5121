"""The organiser's pages: creating a tournament, its acts, and its class list."""

from datetime import timedelta

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from raurau_platform.brackets.planning import Plan, propose
from raurau_platform.queue.slots import live_slots, match_slots
from raurau_platform.services.tournaments import carry_out
from raurau_platform.storage.columns import now
from raurau_platform.tournaments.entries import locked
from raurau_platform.tournaments.grades import entry_labels
from raurau_platform.tournaments.invitations import class_list
from raurau_platform.tournaments.models import Similarity, Tournament
from raurau_platform.tournaments.organising import (
    ACTS,
    Order,
    create_tournament,
    require_organiser,
)
from raurau_platform.tournaments.queries import load_uploads
from raurau_platform.tournaments.similarity import ask_for_report
from raurau_platform.web.common.arrival import see_it_start
from raurau_platform.web.common.context import db, member, transaction
from raurau_platform.web.common.forms import Form, done
from raurau_platform.web.pages.tournaments.common import own_tournament, page_context
from raurau_platform.web.pages.tournaments.forms import ClassListForm, TimesForm, TournamentForm

blueprint = Blueprint("tournaments_organising", __name__, url_prefix="/tournaments")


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
                        form.house_master.data,
                        form.languages.data,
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
    return manage_page(own_tournament(tournament_id))


@blueprint.post("/<int:tournament_id>/acts")
def act(tournament_id: int) -> ResponseReturnValue:
    tournament, sent, form = own_tournament(tournament_id), request.form, Form()
    ids = sent.get("entry", type=int), sent.get("match", type=int)
    with form.refusals():
        return _carry_out(tournament, Order(sent.get("kind", ""), sent.get("note", ""), *ids))
    return manage_page(tournament, form)


@blueprint.post("/<int:tournament_id>/times")
def reschedule(tournament_id: int) -> ResponseReturnValue:
    tournament, form = own_tournament(tournament_id), TimesForm()
    if form.validate_on_submit():
        with form.refusals():
            deadline, starts_at = form.moment(form.deadline), form.moment(form.starts_at)
            return _carry_out(
                tournament, Order("reschedule", deadline=deadline, starts_at=starts_at)
            )
    return manage_page(tournament, form)


@blueprint.route("/<int:tournament_id>/similarity", methods=["GET", "POST"])
def similarity(tournament_id: int) -> ResponseReturnValue:
    tournament = own_tournament(tournament_id)
    if request.method == "POST":
        with transaction() as session:
            ask_for_report(session, locked(session, tournament_id))
        return redirect(url_for(".similarity", tournament_id=tournament_id), 303)
    labels = entry_labels(db(), tournament)
    return render_template(
        "tournaments/similarity.html",
        **page_context(tournament),
        found=db().get(Similarity, tournament_id),
        names={str(entry_id): label for entry_id, label in labels.items()},
        has_worker=any(slot.sandbox for slot in live_slots(db(), "match")),
    )


def _carry_out(tournament: Tournament, order: Order) -> ResponseReturnValue:
    with transaction() as session:
        carry_out(session, tournament.id, member(), order)
    if order.kind == "start":
        see_it_start(tournament)
    what = "disqualified the entry" if order.kind == "disqualify" else ACTS[order.kind]
    return done(
        f"You {what}.", url_for("tournaments_organising.manage", tournament_id=tournament.id)
    )


def manage_page(tournament: Tournament, sent: Form | None = None) -> ResponseReturnValue:
    """`sent` is the form that was refused."""
    load_uploads(db(), tournament)
    times = TimesForm(formdata=None, deadline=tournament.deadline, starts_at=tournament.starts_at)
    page = render_template(
        "tournaments/manage.html",
        **page_context(tournament),
        refusals=sent.form_errors if sent else [],
        times=sent if isinstance(sent, TimesForm) else times,
        paste=sent if isinstance(sent, ClassListForm) else ClassListForm(formdata=None),
        students=class_list(db(), tournament),
        removed=class_list(db(), tournament, removed=True),
        labels=entry_labels(db(), tournament),
    )
    return page, sent.status if sent else 200
