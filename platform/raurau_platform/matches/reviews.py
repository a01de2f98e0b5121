"""A version's review, over its latest games on a ladder."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from raurau_platform.bots.models import Version
from raurau_platform.matches.models import Match, Participant, Recording
from raurau_platform.matches.recordings import load_replay
from raurau_platform.review.findings import Place, Review, Reviewer

_MATCHES = 10
_GAMES = 200
_MOVES = 20_000  # of all seats: a few seconds' work, however long the games are


def latest_seats(session: Session, version: Version, ladder_id: int) -> list[int]:
    """The ids of a version's participants in its latest matches that still have a replay."""
    query = select(Participant.id).join(Match).join(Recording, Recording.match_id == Match.id)
    query = query.where(Participant.version_id == version.id, Match.ladder_id == ladder_id)
    return list(session.scalars(query.order_by(Participant.match_id.desc()).limit(_MATCHES)))


def review_seats(session: Session, seat_ids: Sequence[int]) -> Review:
    """Review an equal number of games from each match. A place's `replay` is the match's id."""
    reviewer = Reviewer()
    for seat in session.scalars(select(Participant).where(Participant.id.in_(seat_ids))).all():
        games = load_replay(session, seat.match).games[: _GAMES // len(seat_ids)]
        moves_left = _MOVES // len(seat_ids)
        for number, record in enumerate(games, start=1):
            reviewer.add(Place(seat.match_id, number), record, seat.position)
            if (moves_left := moves_left - len(record.moves)) <= 0:
                break
    return reviewer.review()
