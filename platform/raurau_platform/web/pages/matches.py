"""The list of matches, and one match deal by deal."""

from typing import NamedTuple

from flask import Blueprint, render_template, request

from raurau.record import Forfeit
from raurau_platform.bots.models import Bot
from raurau_platform.bots.naming import find_bot
from raurau_platform.core.errors import NotFound, Refused
from raurau_platform.ladders.manage import all_ladders, ladder_named
from raurau_platform.matches.deals import deals_of
from raurau_platform.matches.models import MATCH_STATUSES, Match
from raurau_platform.matches.queries import list_matches
from raurau_platform.matches.recordings import has_recording, load_replay, require_reports
from raurau_platform.storage.columns import MAX_ID
from raurau_platform.storage.database import fetch
from raurau_platform.storage.paging import Page
from raurau_platform.tournaments.queries import fixture_match_of
from raurau_platform.web.context import db, member, visitor
from raurau_platform.web.rendering.best_games import best_of_match
from raurau_platform.web.rendering.forms import page_cursor, page_number
from raurau_sandbox.referee.reports import LEFT_OUT

blueprint = Blueprint("matches", __name__, url_prefix="/matches")


class Forfeited(NamedTuple):
    game: int
    player: int
    forfeit: Forfeit


@blueprint.get("")
def matches() -> str:
    name, bot = request.args.get("ladder"), _bot_of_the_list()
    ladder_id = ladder_named(db(), name).id if name else None
    version, opponent = request.args.get("version", type=int), request.args.get("opponent", "")
    try:
        page = list_matches(
            db(),
            page_number(),
            cursor=page_cursor(),
            status=request.args.get("status"),
            ladder_id=ladder_id,
            bot_id=bot.id if bot else None,
            version=None if version is None else min(max(version, 0), MAX_ID),
            opponent_id=find_bot(db(), opponent).id if opponent.strip() else None,
            losses="losses" in request.args,
        )
        problem = ""
    except Refused as error:  # filters apply while one types, so half a name is no error
        page, problem = Page([], 1, False), str(error)
    choices = {"ladders": all_ladders(db()), "statuses": MATCH_STATUSES}
    return render_template("matches/list.html", page=page, bot=bot, problem=problem, **choices)


@blueprint.get("/<int:match_id>")
def match(match_id: int) -> str:
    found = db().get(Match, match_id)
    if found is None:
        raise NotFound(
            f"There is no match {match_id}. A queued match is called off when one of its bots "
            "stops playing. If it was your challenge, it does not count against your quota."
        )
    recorded, bots = has_recording(db(), found), [seat.version.bot for seat in found.participants]
    return render_template(
        "matches/match.html",
        match=found,
        fixture_match=fixture_match_of(db(), found),
        deals=deals_of(found),
        recorded=recorded,
        best=best_of_match(found) if recorded else [],
        forfeits=_forfeits(found) if recorded else [],
        has_logs=any(bot.owner and bot.is_open_to(visitor()) for bot in bots),
    )


@blueprint.get("/<int:match_id>/logs")
def logs(match_id: int) -> str:
    user, found = member(), fetch(db(), Match, match_id)
    reports = require_reports(db(), found, user)
    return render_template("matches/logs.html", match=found, reports=reports, left_out=LEFT_OUT)


def _bot_of_the_list() -> Bot | None:
    """The site's own links give a bot's id. An address that was typed may give its name."""
    if (bot_id := request.args.get("bot", type=int)) is not None:
        return fetch(db(), Bot, bot_id)
    return find_bot(db(), name) if (name := request.args.get("bot", "").strip()) else None


def _forfeits(match: Match) -> list[Forfeited]:
    if not any(seat.forfeits for seat in match.participants):
        return []
    return [
        Forfeited(number, game.seating[forfeit.seat], forfeit)
        for number, game in enumerate(load_replay(db(), match).games, start=1)
        for forfeit in game.forfeits
    ]
