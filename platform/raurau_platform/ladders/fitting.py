"""Runs the fit and stores its standings. Pages only read what it stored."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from sqlalchemy import delete, func, insert, select
from sqlalchemy.orm import Session

from raurau_platform.bots.house import ANCHOR, house_version
from raurau_platform.bots.models import Bot, Tally, Version
from raurau_platform.bots.tallies import ladder_games
from raurau_platform.core.settings import Settings
from raurau_platform.ladders.models import Ladder, RatingPoint, Standing
from raurau_platform.ladders.participation import bot_plays_on, may_hold_a_line, plays_on
from raurau_platform.ladders.totals import read_forfeit_rates, read_totals
from raurau_platform.stats.forfeits import ForfeitRate
from raurau_platform.stats.pairs import Totals, rated_versions
from raurau_platform.stats.rating import fit
from raurau_platform.storage.database import lock, writing

# A chart gets a point when a version has this many times the games of its last one, or when the
# results of others have moved its rating this far.
_CHART_GROWTH = 1.2
_CHART_DRIFT = 10


@dataclass(frozen=True)
class _Results:
    versions: Sequence[Any]
    totals: Totals
    rates: dict[int, ForfeitRate]
    anchor: int


def is_stale(session: Session, ladder: Ladder, settings: Settings) -> bool:
    """Whether the results, the field or the settings have changed since the last fit."""
    fitted = (Standing.version_id == Version.id) & (Standing.ladder_id == ladder.id)
    figures = Standing.games, Standing.rated, Standing.field_error, Standing.placed
    query = _versions_with_games(ladder).add_columns(*figures, Standing.resting)
    # A version that is not playing matters only while its bot's playing version has no rating.
    with_rating = select(Version.bot_id).join(Standing, fitted).where(Standing.rated)
    with_rating = with_rating.where(plays_on(ladder)).correlate(None)
    matters = plays_on(ladder) | (Version.bot_id.not_in(with_rating) & bot_plays_on(ladder))
    query = query.outerjoin(Standing, fitted).where(matters)
    versions = session.execute(query).all()
    if any(row.games != row.played for row in versions):
        return True
    ranked = select(Standing.version_id).where(Standing.ladder_id == ladder.id, Standing.rank > 0)
    holders = _line_holders(versions, {row.id for row in versions if row.rated})
    return holders != set(session.scalars(ranked)) or any(
        row.resting != _is_resting(row.field_error, row.games, row.placed, settings)
        for row in versions
    )


def refit(session: Session, ladder: Ladder, settings: Settings) -> None:
    results = _read_results(session, ladder)
    session.commit()  # a long fit must not hold a transaction open
    standings = _standings(ladder, settings, results)
    with writing(session):
        _store(session, ladder, standings)


def refit_in_transaction(session: Session, ladder: Ladder, settings: Settings) -> None:
    """Fit within the caller's transaction, as when a season ends and no result may be missed."""
    _store(session, ladder, _standings(ladder, settings, _read_results(session, ladder)))


def _read_results(session: Session, ladder: Ladder) -> _Results:
    return _Results(
        session.execute(_versions_with_games(ladder)).all(),
        read_totals(session, ladder),
        read_forfeit_rates(session, ladder),
        house_version(session, ANCHOR).id,
    )


def _standings(ladder: Ladder, settings: Settings, results: _Results) -> list[dict[str, Any]]:
    rated = rated_versions(results.totals) | {results.anchor}
    uploads = [version.id for version in results.versions if version.owner_id]
    holders = _line_holders(results.versions, rated)
    ratings = fit(results.totals, results.anchor, holders, results.rates, uploads)

    standings = []
    previous_elo: dict[int, float] = {}
    for version in results.versions:
        rating, before = ratings[version.id], previous_elo.get(version.bot_id)
        standings.append(
            {
                "ladder_id": ladder.id,
                "version_id": version.id,
                "games": int(version.played),
                "forfeit_rate": results.rates.get(version.id, ForfeitRate()).mean,
                "rated": version.id in rated,
                "resting": _is_resting(rating.field_error, version.played, rating.placed, settings),
                "trend": None if before is None or version.id not in rated else rating.elo - before,
                **asdict(rating),
            }
        )
        if version.id in rated:
            previous_elo[version.bot_id] = rating.elo
    return standings


def _versions_with_games(ladder: Ladder) -> Any:
    since = func.coalesce(Version.active_since, Version.created_at).label("active_since")
    columns = Version.id, Version.bot_id, Bot.owner_id, since
    may_hold = may_hold_a_line(ladder).label("may_hold")
    query = select(*columns, may_hold, Tally.value.label("played")).select_from(Version)
    query = query.join(Bot).join(Tally).where(Tally.name == ladder_games(ladder.id))
    return query.order_by(Version.id)


def _line_holders(versions: Sequence[Any], rated: Collection[int]) -> set[int]:
    """For each bot on the leaderboard, the rated version that was most recently active."""
    with_rating = (version for version in versions if version.id in rated)
    latest = {v.bot_id: v for v in sorted(with_rating, key=lambda v: v.active_since)}
    return {version.id for version in latest.values() if version.may_hold}


def _is_resting(field_error: float, games: float, placed: bool, settings: Settings) -> bool:
    return (placed and field_error <= settings.rest_error) or games >= settings.rest_games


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
