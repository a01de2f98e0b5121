"""A run's games for the viewer, and their review."""

from functools import partial
from typing import Any

from flask import render_template

from raurau_platform.review.reviewer import require_reviewable
from raurau_platform.runs.games import load_game
from raurau_platform.runs.measuring import measured_review
from raurau_platform.runs.playing import DRAFT
from raurau_platform.runs.queueing import own_run
from raurau_platform.runs.replay_review import games_to_review, review_games
from raurau_platform.viewer.frames import game_frames
from raurau_platform.web.context import db, member
from raurau_platform.web.pages.editor.common import editor_blueprint
from raurau_platform.web.pages.reviews import cached_review

blueprint = editor_blueprint("editor_runs", "/runs/<int:run_id>")


@blueprint.get("/games/<int:number>")
def frames(run_id: int, number: int) -> dict[str, Any]:
    replay, remarks = load_game(db(), own_run(db(), member(), run_id), number)
    (record,) = replay.games
    return game_frames(replay, record, {DRAFT: remarks}) | {"near": record.seating.index(DRAFT)}


@blueprint.get("/review")
def review(run_id: int) -> dict[str, str]:
    run = own_run(db(), member(), run_id)
    require_reviewable()
    key = "run", run.id, run.created_at, run.deals_played
    found = measured_review(run) or cached_review(
        "bot", key, lambda: partial(review_games, run.id, games_to_review(db(), run))
    )
    return {"html": render_template("editor/review.html", review=found, run=run)}
