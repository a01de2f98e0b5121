"""Runs the fit and stores its standings. Pages only read what it stored."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from sqlalchemy import delete, func, insert, select
from sqlalchemy.orm import Session

from raurau_platform.bots.house import ANCHOR, house_version
from raurau_platform.bots.models import Tally, Version
from raurau_platform.bots.tallies import ladder_games
from raurau_platform.core.settings import Settings
from raurau_platform.ladders.models import Ladder, RatingPoint, Standing
from raurau_platform.ladders.participation import plays_on
from raurau_platform.ladders.totals import read_totals
from raurau_platform.stats.rating import PairTotal, fit
from raurau_platform.storage.database import lock, writing

# A chart gets a point when a version has this many times the games of its last one, or when the
# results of others have moved its rating this far.
_CHART_GROWTH = 1.2
_CHART_DRIFT = 10

_Totals = dict[tuple[int, int], PairTotal]


def is_stale(session: Session, ladder: Ladder, settings: Settings) -> bool:
    """Whether the results, the field or the settings have changed since the last fit."""
    rated = select(Standing.version_id, Standing.games, Standing.field_error, Standing.resting)
    rows = session.execute(rated.where(Standing.ladder_id == ladder.id, Standing.rank > 0)).all()
    current = _rated_versions(ladder).where(plays_on(ladder))
    return {row.version_id: row.games for row in rows} != {
        row.id: row.value for row in session.execute(current)
    } or any(row.resting != _rests(row.field_error, row.games, settings) for row in rows)


def refit(session: Session, ladder: Ladder, settings: Settings) -> None:
    results = _read_results(session, ladder)
    session.commit()  # a long fit must not hold a transaction open
    standings = _standings(ladder, settings, *results)
    with writing(session):
        _store(session, ladder, standings)


def fit_final_standings(session: Session, ladder: Ladder, settings: Settings) -> None:
    """Within the transaction that ends the season, so that they hold every result of it."""
    _store(session, ladder, _standings(ladder, settings, *_read_results(session, ladder)))


def _read_results(session: Session, ladder: Ladder) -> tuple[Sequence[Any], _Totals, int]:
    versions = session.execute(_rated_versions(ladder)).all()
    return versions, read_totals(session, ladder), house_version(session, ANCHOR).id


def _standings(
    ladder: Ladder, settings: Settings, versions: Sequence[Any], totals: _Totals, anchor: int
) -> list[dict[str, Any]]:
    active = [version.id for version in versions if version.plays]
    ratings = fit(totals, anchor, active)
    best_first = sorted(active, key=lambda id: -ratings[id].elo)
    ranks = {id: rank for rank, id in enumerate(best_first, start=1)}

    standings = []
    previous_elo: dict[int, float] = {}
    for id, bot_id, _, games in versions:
        rating = ratings[id]
        standings.append(
            {
                "ladder_id": ladder.id,
                "version_id": id,
                "rank": ranks.get(id),
                "games": int(games),
                "resting": _rests(rating.field_error, games, settings),
                "trend": rating.elo - previous_elo[bot_id] if bot_id in previous_elo else None,
                **asdict(rating),
            }
        )
        previous_elo[bot_id] = rating.elo
    return standings


def _rated_versions(ladder: Ladder) -> Any:
    query = select(Version.id, Version.bot_id, plays_on(ladder).label("plays"), Tally.value)
    query = query.join(Tally)
    return query.where(Tally.name == ladder_games(ladder.id)).order_by(Version.id)


def _rests(field_error: float, games: float, settings: Settings) -> bool:
    return field_error <= settings.rest_error or games >= settings.rest_games


def _store(session: Session, ladder: Ladder, standings: list[dict[str, Any]]) -> None:
    lock(session, f"standings {ladder.id}")
    session.refresh(ladder)
    if ladder.ended_at:  # perhaps while this fit ran
        return
    session.execute(delete(Standing).where(Standing.ladder_id == ladder.id))
    if standings:
        session.execute(insert(Standing).execution_options(render_nulls=True), standings)
        _extend_charts(session, ladder)


def _extend_charts(session: Session, ladder: Ladder) -> None:
    same_version = RatingPoint.version_id == Standing.version_id, RatingPoint.ladder_id == ladder.id
    last_point = select(func.max(RatingPoint.id)).where(*same_version).correlate(Standing)
    query = select(Standing, RatingPoint).where(Standing.ladder_id == ladder.id, Standing.rank > 0)
    query = query.outerjoin(RatingPoint, RatingPoint.id == last_point.scalar_subquery())
    for new, old in session.execute(query).all():
        if (
            not old
            or new.games >= _CHART_GROWTH * old.games
            or abs(new.elo - old.elo) >= _CHART_DRIFT
        ):
            columns = ("ladder_id", "version_id", "elo", "low", "high", "games")
            session.add(RatingPoint(**{name: getattr(new, name) for name in columns}))
