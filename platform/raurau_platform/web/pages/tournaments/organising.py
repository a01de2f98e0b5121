"""The organiser's pages: creating and managing a tournament, and its similarity report."""

from datetime import timedelta

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from raurau_platform.brackets.planning import Plan, propose
from raurau_platform.queue.slots import match_slots
from raurau_platform.services.status import has_worker
from raurau_platform.services.tournaments import apply_action
from raurau_platform.storage.columns import now
from raurau_platform.tournaments.entries import lock_tournament
from raurau_platform.tournaments.forfeits import forfeits_of
from raurau_platform.tournaments.grades import entry_labels, unlisted_entries
from raurau_platform.tournaments.invitations import class_list
from raurau_platform.tournaments.kept_code import erasable
from raurau_platform.tournaments.models import Similarity, Tournament
from raurau_platform.tournaments.organising import (
    ACTION_PHRASES,
    OrganiserAction,
    create_tournament,
    require_organiser,
)
from raurau_platform.tournaments.records import Records
from raurau_platform.tournaments.similarity import queue_report
from raurau_platform.web.context import db, member, transaction
from raurau_platform.web.handling.arrival import wait_for_start
from raurau_platform.web.pages.tournaments.common import own_tournament, page_context
from raurau_platform.web.pages.tournaments.forms import ClassListForm, TimesForm, TournamentForm
from raurau_platform.web.rendering.forms import Form, done
from raurau_sandbox import house_entrants

blueprint = Blueprint("tournaments_organising", __name__, url_prefix="/tournaments")


@blueprint.route("/new", methods=["GET", "POST"])
def new() -> ResponseReturnValue:
    require_organiser(user := member())
    deadline = now().replace(minute=0) + timedelta(days=7)
    form, plan = TournamentForm(deadline=deadline, starts_at=deadline + timedelta(days=1)), None
    if form.is_submitted():
        form.ignore_unused_fields(is_plan="plan" in request.form)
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
    """Estimate the duration. Given a time to finish by, fill in the deals that fit."""
    house = house_entrants(form.house_bots.data, form.house_master.data)
    entries = (form.expected.data or 2) + len(house)
    terms = form.to_format(), form.clock.form.to_clock(), entries, match_slots(db())
    if form.finish_by.data is None:
        return Plan(*terms)
    time = form.moment(form.finish_by) - form.moment(form.starts_at)
    plan = propose(*terms, time.total_seconds())
    form.deals.raw_data = [str(plan.format.deals)]
    return plan


@blueprint.get("/<int:tournament_id>/manage")
def manage(tournament_id: int) -> ResponseReturnValue:
    return manage_page(own_tournament(tournament_id))


@blueprint.post("/<int:tournament_id>/acts")
def act(tournament_id: int) -> ResponseReturnValue:
    tournament, sent, form = own_tournament(tournament_id), request.form, Form()
    ids = sent.get("entry", type=int), sent.get("match", type=int)
    with form.refusals():
        return _apply_action(
            tournament, OrganiserAction(sent.get("kind", ""), sent.get("note", ""), *ids)
        )
    return manage_page(tournament, form)


@blueprint.post("/<int:tournament_id>/times")
def reschedule(tournament_id: int) -> ResponseReturnValue:
    tournament, form = own_tournament(tournament_id), TimesForm()
    if form.validate_on_submit():
        with form.refusals():
            deadline, starts_at = form.moment(form.deadline), form.moment(form.starts_at)
            return _apply_action(
                tournament, OrganiserAction("reschedule", deadline=deadline, starts_at=starts_at)
            )
    return manage_page(tournament, form)


@blueprint.route("/<int:tournament_id>/similarity", methods=["GET", "POST"])
def similarity(tournament_id: int) -> ResponseReturnValue:
    tournament = own_tournament(tournament_id)
    if request.method == "POST":
        with transaction() as session:
            queue_report(session, lock_tournament(session, tournament_id))
        return redirect(url_for(".similarity", tournament_id=tournament_id), 303)
    labels = entry_labels(db(), tournament)
    return render_template(
        "tournaments/similarity.html",
        **page_context(tournament),
        found=db().get(Similarity, tournament_id),
        names={str(entry_id): label for entry_id, label in labels.items()},
        has_worker=has_worker(db(), "match"),
    )


def _apply_action(tournament: Tournament, action: OrganiserAction) -> ResponseReturnValue:
    with transaction() as session:
        apply_action(session, tournament.id, member(), action)
    if action.kind == "start":
        wait_for_start(tournament)
    what = ACTION_PHRASES[action.kind] + " the entry" * (action.kind in ("disqualify", "erase"))
    return done(
        f"You {what}.", url_for("tournaments_organising.manage", tournament_id=tournament.id)
    )


def manage_page(tournament: Tournament, sent: Form | None = None) -> ResponseReturnValue:
    """Render the page Manage. `sent` is a refused form, to be shown again with its errors."""
    records = Records(db(), tournament)
    students = class_list(db(), tournament, records)
    listed = [(each.invitation.name, each.invitation.entrant_id) for each in students]
    entrants = [(each.bot.owner_name, each.user_id) for each in tournament.entries if each.user_id]
    times = TimesForm(formdata=None, deadline=tournament.deadline, starts_at=tournament.starts_at)
    page = render_template(
        "tournaments/manage.html",
        **page_context(tournament),
        refusals=sent.form_errors if sent else [],
        times=sent if isinstance(sent, TimesForm) else times,
        paste=sent if isinstance(sent, ClassListForm) else ClassListForm(formdata=None),
        students=students,
        people=listed or entrants,
        removed=class_list(db(), tournament, records, removed=True),
        unlisted=unlisted_entries(tournament, students),
        erasable=erasable(tournament),
        forfeits=forfeits_of(db(), tournament),
        labels=entry_labels(db(), tournament),
    )
    return page, sent.status if sent else 200
