"""A visitor's finished game in the viewer, with its review. Its link can be passed on."""

from typing import Any

from flask import Blueprint, render_template

from raurau_platform.practice import games
from raurau_platform.practice.models import PracticeGame
from raurau_platform.practice.record import finished_replay
from raurau_platform.viewer.frames import game_frames
from raurau_platform.web.context import db
from raurau_platform.web.pages.practice import browser_name
from raurau_platform.web.pages.reviews import game_chart

blueprint = Blueprint("practice_reviews", __name__, url_prefix="/play/<game_id>/review")


@blueprint.get("")
def page(game_id: str) -> str:
    found = _game(game_id)
    names = [player.name for player in finished_replay(found).players]
    is_own = found.visitor == browser_name()
    return render_template("practice/review.html", game=found, names=names, is_own=is_own)


@blueprint.get("/frames")
def frames(game_id: str) -> dict[str, Any]:
    found = _game(game_id)
    replay = finished_replay(found)
    frames = game_frames(replay, replay.games[0])
    frames["frames"][0]["text"] = "This is where the player sat down."  # maybe in mid-game
    return frames | {"near": found.seat}


@blueprint.get("/chart")
def chart(game_id: str) -> Any:
    return game_chart(game_id, finished_replay(_game(game_id)).games[0])


def _game(game_id: str) -> PracticeGame:
    return games.find_to_watch(db(), browser_name(), game_id)
