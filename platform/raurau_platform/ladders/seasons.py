"""Ending a ladder's season, and finding those that have ended."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from raurau_platform.core.errors import Conflict, NotFound
from raurau_platform.core.settings import Settings
from raurau_platform.ladders.fitting import refit_in_transaction
from raurau_platform.ladders.manage import ladder_named
from raurau_platform.ladders.models import Ladder
from raurau_platform.ladders.totals import lock_totals
from raurau_platform.matches.models import Match
from raurau_platform.matches.queueing import drop_queued_ladder_matches
from raurau_platform.storage.columns import now
from raurau_platform.storage.database import lock


def seasons_of(session: Session, name: str) -> list[Ladder]:
    """A ladder's seasons, from the first to the open one."""
    query = select(Ladder).filter_by(position=ladder_named(session, name).position)
    return list(session.scalars(query.order_by(Ladder.season)))


def season_named(session: Session, name: str, number: int | None) -> Ladder:
    """A ladder's season by number, or the open one."""
    if number is None:
        return ladder_named(session, name)
    seasons = seasons_of(session, name)
    if not 1 <= number <= len(seasons):
        raise NotFound(f"There is no such season. The ladder {name} is in season {len(seasons)}.")
    return seasons[number - 1]


def end_season(session: Session, name: str, number: int, settings: Settings) -> None:
    """Freeze the standings, and start the next season.

    It takes the season's number so that a request sent twice does not end two.
    """
    lock(session, "ladders")
    lock(session, "fill")
    ending = season_named(session, name, number)
    lock_totals(session, ending.id)
    session.refresh(ending)
    if ending.ended_at:
        raise Conflict(f"Season {number} of {name} has ended already.")
    drop_queued_ladder_matches(session, Match.ladder_id == ending.id)
    refit_in_transaction(session, ending, settings)
    ending.key, ending.ended_at = f"{name}/{number}", now()
    session.flush()
    kept = {column: getattr(ending, column) for column in ("position", "share", "paused")}
    following = Ladder(key=name, season=number + 1, **kept)
    following.set_terms(ending.rules, ending.clock, ending.deals)
    session.add(following)
    session.flush()


def hold_open_season(session: Session, ladder_id: int) -> Ladder:
    """Find the ladder's open season, and keep it from ending until the transaction does."""
    lock_totals(session, ladder_id, shared=True)
    ladder = session.get_one(Ladder, ladder_id, populate_existing=True)
    if ladder.ended_at:
        return hold_open_season(session, ladder_named(session, ladder.name).id)
    return ladder
