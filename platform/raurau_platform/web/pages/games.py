"""One game of a match: the replay viewer, and the frames that it draws."""

from typing import Any

from flask import Blueprint, render_template

from raurau import GameRecord, Replay
from raurau.engine.narration import show_cards
from raurau_platform.matches.models import Match
from raurau_platform.matches.recordings import load_game, load_reports
from raurau_platform.storage.database import fetch
from raurau_platform.viewer.frames import game_frames
from raurau_platform.web.context import db, visitor

blueprint = Blueprint("games", __name__, url_prefix="/matches/<int:match_id>/games/<int:number>")


@blueprint.get("")
def game(match_id: int, number: int) -> str:
    match = fetch(db(), Match, match_id)
    replay, record = load_game(db(), match, number)
    dealt, players = record.start(), replay.rules.players
    first_of_deal = number - (number - 1) % players
    return render_template(
        "games/game.html",
        match_id=match_id,
        number=number,
        games=match.games,
        rotated=first_of_deal + number % players,
        game=_frames_for_the_reader(match, replay, record, number),
        hands=[show_cards(dealt.view(seat).hand) for seat in range(players)],
    )


@blueprint.get("/frames")
def frames(match_id: int, number: int) -> dict[str, Any]:
    match = fetch(db(), Match, match_id)
    return _frames_for_the_reader(match, *load_game(db(), match, number), number)


def _frames_for_the_reader(
    match: Match, replay: Replay, record: GameRecord, number: int
) -> dict[str, Any]:
    reports = load_reports(db(), match, visitor())
    remarks = {player: report.games[number - 1] for player, report in reports.items()}
    return game_frames(replay, record, remarks)
