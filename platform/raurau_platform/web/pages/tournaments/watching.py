"""Watching tournaments: standings, cross table, bracket, matches and the projector view."""

from functools import partial
from typing import Any

from flask import Blueprint, render_template, request, url_for

from raurau_platform.bots.queries import bots_of
from raurau_platform.brackets.formats import KNOCKOUT
from raurau_platform.core.errors import NotFound
from raurau_platform.services.tournaments import why_stalled
from raurau_platform.storage.database import fetch
from raurau_platform.tournaments.advancing import latecomer_notice, why_start_waits
from raurau_platform.tournaments.models import Tournament
from raurau_platform.tournaments.own_entry import own_entry
from raurau_platform.tournaments.queries import list_tournaments
from raurau_platform.tournaments.records import Records
from raurau_platform.web.context import absolute_url, db, visitor
from raurau_platform.web.pages.tournaments.common import page_context
from raurau_platform.web.rendering.best_games import best_of_tournament
from raurau_platform.web.rendering.forms import page_number

blueprint = Blueprint("tournaments", __name__, url_prefix="/tournaments")

_CELLS_IN_A_PAGE = 64 * 64
_FEATURED_GAMES = 20


@blueprint.get("")
def tournaments() -> str:
    return render_template("tournaments/list.html", page=list_tournaments(db(), page_number()))


@blueprint.get("/<int:tournament_id>")
def tournament(tournament_id: int) -> str:
    found, user = fetch(db(), Tournament, tournament_id), visitor()
    own = own_entry(db(), found, user) if user else None
    return render_template(
        "tournaments/tournament.html",
        **page_context(found),
        own=own,
        bots=bots_of(db(), user) if user and own and own.may_enter else [],
        waiting_notice=partial(_waiting_notice, found),
        best_games_of=best_of_tournament,
        read_records=partial(Records, db(), found),
    )


@blueprint.get("/<int:tournament_id>/table")
def table(tournament_id: int) -> str:
    """A knockout's bracket, or any other format's cross table."""
    context, page = _context_once_started(tournament_id), page_number()
    count = len(context["view"].names)
    size = count if context["tournament"].kind == KNOCKOUT else _CELLS_IN_A_PAGE // count
    if (start := (page - 1) * size) >= count:
        raise NotFound("This table has no such page.")
    return render_template(
        "tournaments/table.html", **context, page=page, start=start, end=start + size
    )


@blueprint.get("/<int:tournament_id>/matches")
def matches(tournament_id: int) -> str:
    context = _context_once_started(tournament_id)
    schedule, entry = context["view"].schedule, request.args.get("entry", type=int)
    number = request.args.get("round", schedule.round, type=int)
    if not 1 <= number <= len(schedule.rounds):
        raise NotFound(f"The rounds 1 to {len(schedule.rounds)} have been paired.")
    if entry is not None and entry not in context["view"].names:
        raise NotFound("This tournament has no such entry.")
    shown = schedule.pairings_of(entry) if entry else schedule.rounds[number - 1]
    return render_template(
        "tournaments/matches.html", **context, number=number, entry=entry, pairings=shown
    )


@blueprint.get("/<int:tournament_id>/projector")
def projector(tournament_id: int) -> str:
    found = fetch(db(), Tournament, tournament_id)
    context = page_context(found)
    latest, stored = context["progress"].latest, context["progress"].matches
    return render_template(
        "tournaments/projector.html",
        **context,
        latest=latest,
        featured=_games_to_show(stored[latest[0]].match_id, found) if latest else None,
        waits=why_stalled(db(), found),
        has_bracket=found.kind == KNOCKOUT,
        address=absolute_url(url_for("tournaments.tournament", tournament_id=found.id)),
    )


def _games_to_show(match_id: int, tournament: Tournament) -> list[str]:
    numbers = range(1, min(tournament.format.games, _FEATURED_GAMES) + 1)
    return [url_for("games.frames", match_id=match_id, number=number) for number in numbers]


def _waiting_notice(tournament: Tournament) -> str | None:
    """The notice above the list of entries."""
    if tournament.status != "waiting":
        return latecomer_notice(db(), tournament)
    return why_start_waits(db(), tournament) if tournament.state == "closed" else None


def _context_once_started(tournament_id: int) -> dict[str, Any]:
    context = page_context(fetch(db(), Tournament, tournament_id))
    if not context["view"].names:
        raise NotFound("This tournament has not started, so nothing is paired yet.")
    return context
