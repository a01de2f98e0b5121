"""A version's review, over its latest games on a ladder."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from raurau import Replay
from raurau_platform.bots.models import Version
from raurau_platform.matches.models import Match, Participant, Recording
from raurau_platform.matches.recordings import public_replay
from raurau_platform.review.findings import Place, Review
from raurau_platform.review.reviewer import review_in_time

_MATCHES = 10
_GAMES = 100  # of each match


class SeatGames(NamedTuple):
    match_id: int
    position: int
    replay: str


def latest_seats(session: Session, version: Version, ladder_id: int) -> list[int]:
    """The ids of a version's participants in its latest matches that still have a replay."""
    query = select(Participant.id).join(Match).join(Recording, Recording.match_id == Match.id)
    query = query.where(Participant.version_id == version.id, Match.ladder_id == ladder_id)
    return list(session.scalars(query.order_by(Participant.match_id.desc()).limit(_MATCHES)))


def games_to_review(session: Session, seat_ids: Sequence[int]) -> list[SeatGames]:
    """The first games of each seat's match, not yet parsed. The latest match comes first."""
    query = select(Participant).where(Participant.id.in_(seat_ids))
    return [
        SeatGames(
            seat.match_id,
            seat.position,
            public_replay(session, seat.match).first_games(_GAMES).dumps(),
        )
        for seat in session.scalars(query.order_by(Participant.match_id.desc())).all()
    ]


def review_seats(seats: Sequence[SeatGames]) -> Review:
    """A place's `replay` is the match's id. It needs no database, so any process can do it."""
    return review_in_time(
        (Place(seat.match_id, number), record, seat.position)
        for seat in seats
        for number, record in enumerate(Replay.loads(seat.replay).games, start=1)
    )
