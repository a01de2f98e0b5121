"""Watching tournaments: standings, cross table, bracket, matches and the projector view."""

from functools import partial
from typing import Any

from flask import Blueprint, render_template, request, url_for

from raurau_platform.bots.queries import bots_of
from raurau_platform.brackets.formats import KNOCKOUT
from raurau_platform.core.errors import NotFound
from raurau_platform.services.tournaments import why_it_stands_still
from raurau_platform.storage.columns import now
from raurau_platform.storage.database import fetch
from raurau_platform.tournaments import entries
from raurau_platform.tournaments.advancing import why_it_runs_on, why_it_waits
from raurau_platform.tournaments.models import Tournament
from raurau_platform.tournaments.queries import list_tournaments, load_uploads
from raurau_platform.web.common.context import absolute_url, db, visitor
from raurau_platform.web.common.forms import page_number
from raurau_platform.web.pages.tournaments.common import page_context

blueprint = Blueprint("tournaments", __name__, url_prefix="/tournaments")

_CELLS_IN_A_PAGE = 64 * 64
_FEATURED_GAMES = 20


@blueprint.get("")
def tournaments() -> str:
    return render_template("tournaments/list.html", page=list_tournaments(db(), page_number()))


@blueprint.get("/<int:tournament_id>")
def tournament(tournament_id: int) -> str:
    found, user = fetch(db(), Tournament, tournament_id), visitor()
    context = page_context(found)
    may_enter = user is not None and entries.is_open_to(found, user.id, now())
    return render_template(
        "tournaments/tournament.html",
        **context,
        mine=context["links"].own_entry,
        bots=bots_of(db(), user) if user and may_enter else [],
        may_enter=may_enter,
        shared_entry=entries.shared_entry(db(), found, user),
        needs_code=user and may_enter and entries.needs_code(db(), found, user),
        why_it_waits=partial(_why_it_waits, found),
    )


@blueprint.get("/<int:tournament_id>/table")
def table(tournament_id: int) -> str:
    """The bracket of a knockout, and else the cross table."""
    context, page = _started(tournament_id), page_number()
    count = len(context["sheet"].names)
    size = count if context["tournament"].kind == KNOCKOUT else _CELLS_IN_A_PAGE // count
    if (start := (page - 1) * size) >= count:
        raise NotFound("This table has no such page.")
    return render_template(
        "tournaments/table.html", **context, page=page, start=start, end=start + size
    )


@blueprint.get("/<int:tournament_id>/matches")
def matches(tournament_id: int) -> str:
    context = _started(tournament_id)
    schedule, entry = context["sheet"].schedule, request.args.get("entry", type=int)
    number = request.args.get("round", schedule.round, type=int)
    if not 1 <= number <= len(schedule.rounds):
        raise NotFound(f"The rounds 1 to {len(schedule.rounds)} have been paired.")
    if entry is not None and entry not in context["sheet"].names:
        raise NotFound("This tournament has no such entry.")
    shown = schedule.pairings_of(entry) if entry else schedule.rounds[number - 1]
    return render_template(
        "tournaments/matches.html", **context, number=number, entry=entry, pairings=shown
    )


@blueprint.get("/<int:tournament_id>/projector")
def projector(tournament_id: int) -> str:
    found = fetch(db(), Tournament, tournament_id)
    context = page_context(found)
    latest, booked = context["progress"].latest, context["progress"].booked
    return render_template(
        "tournaments/projector.html",
        **context,
        latest=latest,
        featured=_games_to_show(booked[latest[0]].match_id, found) if latest else None,
        waits=why_it_stands_still(db(), found),
        has_bracket=found.kind == KNOCKOUT,
        address=absolute_url(url_for("tournaments.tournament", tournament_id=found.id)),
    )


def _games_to_show(match_id: int, tournament: Tournament) -> list[str]:
    numbers = range(1, min(tournament.format.games, _FEATURED_GAMES) + 1)
    return [url_for("games.frames", match_id=match_id, number=number) for number in numbers]


def _why_it_waits(tournament: Tournament) -> str | None:
    """Called when the list of entries is drawn, for which it also loads their uploads."""
    if tournament.status != "waiting":
        return why_it_runs_on(db(), tournament)
    load_uploads(db(), tournament)
    return why_it_waits(db(), tournament) if tournament.state == "closed" else None


def _started(tournament_id: int) -> dict[str, Any]:
    context = page_context(fetch(db(), Tournament, tournament_id))
    if not context["sheet"].names:
        raise NotFound("This tournament has not started, so nothing is paired yet.")
    return context
