"""Play it yourself: a visitor's game against house bots."""

import secrets
from typing import Any

from flask import Blueprint, redirect, render_template, request, url_for
from flask import session as cookie
from werkzeug import Response

from raurau import Rules
from raurau_platform.core.errors import Refused
from raurau_platform.matches.models import Match
from raurau_platform.matches.recordings import load_game
from raurau_platform.practice import games
from raurau_platform.practice.models import PracticeGame
from raurau_platform.practice.opponents import LEVELS
from raurau_platform.storage.database import fetch
from raurau_platform.web.context import db, transaction
from raurau_platform.web.security.rate_limits import practice_games

blueprint = Blueprint("practice", __name__, url_prefix="/play")


@blueprint.get("")
def start() -> str:
    return render_template(
        "practice/start.html",
        unfinished=games.unfinished(db(), browser_name()),
        levels=LEVELS,
        opponents=games.OPPONENTS,
        rules=Rules(),
    )


@blueprint.post("")
@practice_games
def deal() -> Response:
    level, opponents = request.form.get("level", ""), _number("opponents")
    with transaction() as session:
        game = games.deal(session, browser_name(), level, opponents)
    return _sit_down(game)


@blueprint.post("/take-over")
@practice_games
def take_over() -> Response:
    _, record = load_game(db(), fetch(db(), Match, _number("match")), _number("game"))
    with transaction() as session:
        game = games.take_over(session, browser_name(), record, _number("move"), _number("seat"))
    return _sit_down(game)


@blueprint.get("/<game_id>")
def game(game_id: str) -> Response | tuple[str, dict[str, str]]:
    found = games.find_to_watch(db(), browser_name(), game_id)
    if found.visitor != browser_name():
        return redirect(url_for("practice_reviews.page", game_id=found.id))
    page = render_template(
        "practice/game.html",
        game=found,
        state=games.show(found),
        opponents=games.OPPONENTS,
        rules=Rules.from_dict(found.position["rules"]),
    )
    # The Back button must not bring up a table from several moves ago.
    return page, {"Cache-Control": "no-store"}


@blueprint.post("/<game_id>/moves")
def move(game_id: str) -> dict[str, Any]:
    match request.get_json():
        case {"version": int(version), "move": str(text), "call": bool(call)}:
            with transaction() as session:
                found = games.find(session, browser_name(), game_id)
                return games.play(session, found, version, text, call)
    raise Refused("A move needs `version`, `move` and `call`.")


def browser_name() -> str:
    """A name for this browser, so that no account is needed."""
    name: str = cookie.setdefault("practice", secrets.token_hex(16))
    return name


def _number(field: str) -> int:
    number = request.form.get(field, type=int)
    if number is None:
        raise Refused(f"The field {field} must be a whole number.")
    return number


def _sit_down(game: PracticeGame) -> Response:
    cookie.permanent = True  # the game outlasts the closing of the browser
    return redirect(url_for("practice.game", game_id=game.id), 303)
