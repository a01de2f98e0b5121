"""The totals per pair of versions, which stand between the matches and the fit."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from raurau_platform.ladders.models import ForfeitTotal, Ladder, Pair
from raurau_platform.matches.models import Match
from raurau_platform.stats.forfeits import ForfeitRate
from raurau_platform.stats.pairs import PairTotal, Totals, tally
from raurau_platform.storage.database import add_up, lock

_MATCHES_AT_ONCE = 500


def lock_totals(session: Session, ladder_id: int, shared: bool = False) -> None:
    """Lock a ladder's totals. Results only add, so they share it. A full read takes it alone."""
    lock(session, f"totals {ladder_id}", shared)


def add_matches(session: Session, ladder_id: int, matches: Iterable[Match]) -> None:
    lock_totals(session, ladder_id, shared=True)
    totals = defaultdict[tuple[int, int], PairTotal](lambda: PairTotal(0, 0, 0))
    rates = defaultdict[int, ForfeitRate](ForfeitRate)
    for match in matches:
        versions = [seat.version_id for seat in match.participants]
        forfeits = [seat.forfeits for seat in match.participants]
        for pair, total in tally(versions, match.places, forfeits).items():
            totals[pair] += total
        for id in set(versions):
            own = [seat.forfeits for seat in match.participants if seat.version_id == id]
            rates[id] += ForfeitRate.of_match(sum(own), len(own) * match.games)
    key = {"ladder_id": ladder_id}
    add_up(session, Pair, [key | {"a": a, "b": b} | asdict(t) for (a, b), t in totals.items()])
    add_up(session, ForfeitTotal, [key | {"version_id": v} | asdict(r) for v, r in rates.items()])


def read_totals(session: Session, ladder: Ladder) -> Totals:
    figures = Pair.games, Pair.points, Pair.spread, Pair.a_forfeits, Pair.b_forfeits
    rows = session.execute(select(Pair.a, Pair.b, *figures).where(Pair.ladder_id == ladder.id))
    return {(row[0], row[1]): PairTotal(*row[2:]) for row in rows}


def read_forfeit_rates(session: Session, ladder: Ladder) -> dict[int, ForfeitRate]:
    rows = session.scalars(select(ForfeitTotal).filter_by(ladder_id=ladder.id))
    return {row.version_id: ForfeitRate(row.matches, row.total, row.squares) for row in rows}


def rebuild_totals(session: Session, ladder: Ladder) -> None:
    """Work the totals out again from every match's stored places and counts of forfeits."""
    lock_totals(session, ladder.id)
    for table in Pair, ForfeitTotal:
        session.execute(delete(table).filter_by(ladder_id=ladder.id))
    finished = select(Match).where(Match.ladder_id == ladder.id, Match.status == "finished")
    matches = session.scalars(finished.execution_options(yield_per=_MATCHES_AT_ONCE))
    for batch in matches.partitions():
        add_matches(session, ladder.id, batch)
    ladder.needs_rebuild = False
