"""The totals per pair of versions, which stand between the matches and the fit."""

from dataclasses import asdict

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from raurau_platform.ladders.models import Ladder, Pair
from raurau_platform.matches.models import Match
from raurau_platform.stats.rating import PairTotal, tally
from raurau_platform.storage.database import add_up, lock


def lock_totals(session: Session, ladder_id: int, shared: bool = False) -> None:
    """Results share it, since they only add. Whatever needs the totals whole has it alone."""
    lock(session, f"totals {ladder_id}", shared)


def add_match(session: Session, ladder_id: int, match: Match) -> None:
    lock_totals(session, ladder_id, shared=True)
    totals = tally([seat.version_id for seat in match.participants], match.places)
    rows = [{"ladder_id": ladder_id, "a": a, "b": b, **asdict(t)} for (a, b), t in totals.items()]
    add_up(session, Pair, rows)


def read_totals(session: Session, ladder: Ladder) -> dict[tuple[int, int], PairTotal]:
    query = select(Pair.a, Pair.b, Pair.games, Pair.points, Pair.spread)
    rows = session.execute(query.where(Pair.ladder_id == ladder.id))
    return {(a, b): PairTotal(games, points, spread) for a, b, games, points, spread in rows}


def rebuild_totals(session: Session, ladder: Ladder) -> None:
    """Work the totals out again from the stored places of every deal."""
    lock_totals(session, ladder.id)
    session.execute(delete(Pair).where(Pair.ladder_id == ladder.id))
    finished = select(Match).where(Match.ladder_id == ladder.id, Match.status == "finished")
    for match in session.scalars(finished.execution_options(yield_per=500)):
        add_match(session, ladder.id, match)
