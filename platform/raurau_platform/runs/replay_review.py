"""A run's review, from its stored games."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from raurau_platform.review.findings import Place, Review
from raurau_platform.review.reviewer import review_in_time
from raurau_platform.runs.games import unpack_game
from raurau_platform.runs.models import Run, RunGame
from raurau_platform.runs.playing import DRAFT

_GAMES = 1000


def games_to_review(session: Session, run: Run) -> list[tuple[int, bytes]]:
    """The run's first games, each with its number, still packed."""
    query = select(RunGame.number, RunGame.data).filter_by(run_id=run.id).order_by(RunGame.number)
    return [(number, data) for number, data in session.execute(query.limit(_GAMES))]


def review_games(run_id: int, games: Sequence[tuple[int, bytes]]) -> Review:
    """It needs no database, so that it can be done in another process."""
    return review_in_time(
        (Place(run_id, number), unpack_game(data)[0].games[0], DRAFT) for number, data in games
    )
