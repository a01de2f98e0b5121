"""Reviews of a game and of a bot. Each is worked out when it is asked for."""

import json
from collections.abc import Callable
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any
from zlib import crc32

from flask import Blueprint, render_template, request

from raurau import GameRecord
from raurau_platform.bots.models import Bot
from raurau_platform.core.errors import Forbidden
from raurau_platform.ladders.manage import ladder_named
from raurau_platform.matches.models import Match
from raurau_platform.matches.recordings import load_game
from raurau_platform.matches.reviews import latest_seats, review_seats
from raurau_platform.review.chart import game_review
from raurau_platform.review.examples import Example, pytest_file
from raurau_platform.review.judgements import require_reviewable
from raurau_platform.review.kinds import Kind
from raurau_platform.storage.database import fetch
from raurau_platform.web.caching.files import cached_file
from raurau_platform.web.caching.folder import file_lock
from raurau_platform.web.context import db, member
from raurau_platform.web.handling.downloads import heavy
from raurau_platform.web.pages.bots import shown_version
from raurau_platform.web.security import rate_limits as limits
from raurau_sandbox.master import master_files, why_master_cannot_run

blueprint = Blueprint("reviews", __name__)


@blueprint.get("/matches/<int:match_id>/games/<int:number>/review")
@heavy
@limits.reviews
def game(match_id: int, number: int) -> Any:
    match = fetch(db(), Match, match_id)
    return game_chart((match.id, match.finished_at, number), load_game(db(), match, number)[1])


def game_chart(key: object, record: GameRecord) -> Any:
    return cached_review("game", key, lambda: game_review(record))


@blueprint.get("/bots/<int:bot_id>/review")
@heavy
@limits.reviews
def bot(bot_id: int) -> str:
    found = fetch(db(), Bot, bot_id)
    if not found.is_open_to(member()):
        raise Forbidden("Only its owner can have a bot reviewed here.")
    ladder = ladder_named(db(), request.args.get("ladder", "duel"))
    version = shown_version(found, request.args.get("version", type=int))
    require_reviewable(ladder.rules)
    seats = latest_seats(db(), version, ladder.id)
    key = (version.id, version.created_at, seats)
    review = cached_review("bot", key, lambda: asdict(review_seats(db(), seats)))
    examples = [Example(**each) for kind in review["findings"] for _, each in kind["examples"]]
    return render_template(
        "bots/review.html",
        bot=found,
        version=version,
        ladder=ladder,
        review=review,
        waiting=Kind.DOES_NOT_WAIT,
        tests=pytest_file(examples),
    )


def cached_review(subject: str, key: object, review: Callable[[], Any]) -> Any:
    """The result of `review` as JSON data, from the cache if it is there."""

    @cache
    def as_json() -> bytes:
        # Reviews take a whole core, so a machine works on one game and one bot at a time.
        with file_lock(f"reviewing-{subject}"):
            return json.dumps(review()).encode()

    name = f"{subject} {key}.review"
    try:
        data = cached_file(name, _master_version, lambda f: f.write(as_json()), Path.read_bytes)
    except OSError:  # with a full disk, the reader still gets the review
        data = as_json()
    return json.loads(data)


@cache
def _master_version() -> int:
    return crc32(b"".join([*master_files().values(), why_master_cannot_run().encode()]))
