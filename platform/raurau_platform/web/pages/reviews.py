"""Reviews of a game and of a bot. Each is worked out when it is asked for."""

from collections.abc import Callable
from dataclasses import asdict
from functools import cache, partial
from pathlib import Path
from typing import Any, Literal
from zlib import crc32

from flask import Blueprint, render_template, request
from werkzeug.exceptions import ServiceUnavailable

from raurau import GameRecord
from raurau_platform.bots.models import Bot, Version
from raurau_platform.core.errors import Forbidden
from raurau_platform.core.plurals import counted
from raurau_platform.ladders.manage import ladder_named
from raurau_platform.matches.models import Match
from raurau_platform.matches.recordings import load_game
from raurau_platform.matches.reviews import games_to_review, latest_seats, review_seats
from raurau_platform.review import chart
from raurau_platform.review.examples import Example, pytest_file
from raurau_platform.review.reviewer import require_reviewable
from raurau_platform.storage.database import fetch
from raurau_platform.web.caching.backlog import Backlog, BacklogFull, Task, cached_result
from raurau_platform.web.caching.files import CachedFile
from raurau_platform.web.context import db, member
from raurau_platform.web.handling.waiting import result_of
from raurau_platform.web.pages.bots import shown_version
from raurau_platform.web.security import rate_limits as limits
from raurau_sandbox.master import master_files, why_master_cannot_run

blueprint = Blueprint("reviews", __name__)

# Apart, so that a game's chart, which is quick, never waits for the review of a whole bot.
_BACKLOGS = {kind: Backlog(kind) for kind in ("game", "bot")}


@blueprint.get("/matches/<int:match_id>/games/<int:number>/review")
def game(match_id: int, number: int) -> Any:
    match = fetch(db(), Match, match_id)
    return game_chart((match.id, match.finished_at, number), load_game(db(), match, number)[1])


def game_chart(key: object, record: GameRecord) -> Any:
    return cached_review("game", key, lambda: partial(chart.game_review, record))


@blueprint.get("/bots/<int:bot_id>/review")
def bot(bot_id: int) -> str:
    found = fetch(db(), Bot, bot_id)
    if not found.is_open_to(member()):
        raise Forbidden("Only its owner can have a bot reviewed here.")
    ladder = ladder_named(db(), request.args.get("ladder", "duel"))
    version = shown_version(found, request.args.get("version", type=int))
    require_reviewable()
    review = _review_of(version, ladder.id)
    examples = [Example(**each) for kind in review["findings"] for _, each in kind["examples"]]
    return render_template(
        "bots/review.html",
        bot=found,
        version=version,
        ladder=ladder,
        review=review,
        tests=pytest_file(examples),
    )


def _review_of(version: Version, ladder_id: int) -> Any:
    seats = latest_seats(db(), version, ladder_id)
    if not seats:
        return asdict(review_seats([]))
    key = version.id, version.created_at, ladder_id
    return cached_review(
        "bot", key, lambda: partial(review_seats, games_to_review(db(), seats)), seats
    )


def cached_review(
    kind: Literal["game", "bot"],
    key: object,
    prepare: Callable[[], Callable[[], Any]],
    state: object = None,
) -> Any:
    """A review as JSON data. Until it has been worked out, this raises `NotReady`.

    `key` names its subject, and `state` is whatever of that can change. All who give the same
    key get the same review, so check the reader's rights first. `prepare` reads what is needed
    from the database, and returns the function that reviews it. That is pickled, and runs in
    another process.
    """
    file, backlog = CachedFile(f"{kind} {key} {_reviewer_version()}.review", state), _BACKLOGS[kind]
    if (review := cached_result(file)) is not None:
        return review
    task = backlog.find(file) or _add_task(backlog, file, prepare)
    return result_of(task.result, lambda: _progress(kind, backlog.tasks_ahead(task)))


def _add_task(backlog: Backlog, file: CachedFile, prepare: Callable[[], Callable[[], Any]]) -> Task:
    try:
        with limits.reviews:
            return backlog.add(file, prepare())
    except BacklogFull:
        busy = "Too many reviews are waiting. This one gets its turn when there is room."
        raise ServiceUnavailable(busy, retry_after=10) from None


def _progress(kind: str, ahead: int) -> str:
    if ahead:
        return f"This review is waiting its turn, behind {counted(ahead, 'other')}."
    return "house:master is going through the game…" if kind == "game" else "Reviewing the games…"


@cache
def _reviewer_version() -> int:
    """It changes with anything that a review depends on, so that no old one is shown."""
    code = [file.read_bytes() for file in sorted(Path(chart.__file__).parent.glob("*.*"))]
    return crc32(b"".join([*code, *master_files().values(), why_master_cannot_run().encode()]))
