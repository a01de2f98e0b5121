"""A run's games for the viewer, and their review."""

from dataclasses import asdict
from typing import Any

from flask import render_template

from raurau_platform.review.findings import Place, Review, Reviewer
from raurau_platform.review.judgements import require_reviewable
from raurau_platform.runs.games import games_of, load_game
from raurau_platform.runs.models import Run
from raurau_platform.runs.playing import DRAFT
from raurau_platform.runs.queueing import own_run
from raurau_platform.viewer.frames import game_frames
from raurau_platform.web.context import db, member
from raurau_platform.web.handling.downloads import heavy
from raurau_platform.web.pages.editor.common import editor_blueprint
from raurau_platform.web.pages.reviews import cached_review
from raurau_platform.web.security import rate_limits as limits

blueprint = editor_blueprint("editor_runs", "/runs/<int:run_id>")

_REVIEWED_MOVES = 10_000  # of all seats: a few seconds' work


@blueprint.get("/games/<int:number>")
def frames(run_id: int, number: int) -> dict[str, Any]:
    replay, remarks = load_game(db(), own_run(db(), member(), run_id), number)
    (record,) = replay.games
    return game_frames(replay, record, {DRAFT: remarks}) | {"near": record.seating.index(DRAFT)}


@blueprint.get("/review")
@heavy
@limits.reviews
def review(run_id: int) -> dict[str, str]:
    run = own_run(db(), member(), run_id)
    require_reviewable(run.rules)
    key = run.id, run.created_at, run.deals_played
    found = cached_review("run", key, lambda: asdict(_review(run)))
    return {"html": render_template("editor/review.html", review=found)}


def _review(run: Run) -> Review:
    reviewer, moves_left = Reviewer(), _REVIEWED_MOVES
    for game in games_of(db(), run.id):
        record = load_game(db(), run, game.number)[0].games[0]
        reviewer.add(Place(run.id, game.number), record, DRAFT)
        if (moves_left := moves_left - len(record.moves)) <= 0:
            break
    return reviewer.review()
