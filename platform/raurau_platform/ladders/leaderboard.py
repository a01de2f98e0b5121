"""Reading what the last fit stored."""

import math
from dataclasses import dataclass

from sqlalchemy import Select, select
from sqlalchemy.orm import Session, contains_eager

from raurau_platform.bots.models import Bot, Version
from raurau_platform.bots.naming import bot_is_like
from raurau_platform.ladders.manage import ladder_named
from raurau_platform.ladders.models import Ladder, Pair, RatingPoint, Standing
from raurau_platform.ladders.participation import may_hold_a_line
from raurau_platform.storage.paging import PAGE_SIZE, Page, page_of

MAX_OPPONENTS = 25
MAX_POINTS = 300


@dataclass(frozen=True)
class Record:
    """Results against one opposing `version`. `score` is the share of the points won from it."""

    version: Version
    games: int
    score: float
    opponent_forfeits: int


def leaderboard(
    session: Session, ladder: Ladder, page: int = 1, search: str = "", size: int = PAGE_SIZE
) -> Page[Standing]:
    """A line for each rated bot that plays, or did at the season's end, and is like `search`."""
    query = select(Standing).join(Standing.version).join(Version.bot).outerjoin(Bot.owner)
    query = query.where(Standing.ladder_id == ladder.id, Standing.rank > 0)
    if not ladder.ended_at:
        query = query.where(may_hold_a_line(ladder))
    if search.strip():
        query = query.where(bot_is_like(search))
    loaded = contains_eager(Standing.version).contains_eager(Version.bot).contains_eager(Bot.owner)
    return page_of(session, query.options(loaded).order_by(Standing.rank), page, size)


def standings_of(session: Session, version: Version) -> list[Standing]:
    """A version's standing on each ladder on which it is rated in the open season."""
    return list(session.scalars(_open_standings().where(Standing.version_id == version.id)))


def last_standings_of(session: Session, bot: Bot) -> list[Standing]:
    """On each ladder, the standing of the bot's rated version that was most recently active."""
    own = Standing.version_id.in_(select(Version.id).filter_by(bot_id=bot.id).correlate(None))
    query = _open_standings().join(Version).where(own).order_by(Version.active_since, Version.id)
    return list({standing.ladder_id: standing for standing in session.scalars(query)}.values())


def _open_standings() -> Select[Standing]:
    seasons = Ladder.open_seasons().with_only_columns(Ladder.id)
    query = select(Standing).where(Standing.ladder_id.in_(seasons), Standing.rated)
    return query.join(Ladder).order_by(Ladder.position)


def rating_history(session: Session, ladder: Ladder, bot: Bot) -> list[RatingPoint]:
    """The latest points of all the bot's versions, oldest first."""
    query = select(RatingPoint).join(Version).where(Version.bot_id == bot.id)
    query = query.where(RatingPoint.ladder_id == ladder.id)
    return list(session.scalars(query.order_by(RatingPoint.id.desc()).limit(MAX_POINTS)))[::-1]


def records_of(session: Session, ladder: Ladder, version: Version, page: int = 1) -> Page[Record]:
    """Its results by opponent, the latest uploads first.

    The primary key gives that order, so a house bot's thousands of opponents are never sorted.
    """
    end = page * MAX_OPPONENTS
    query = select(Pair).where(Pair.ladder_id == ladder.id).limit(end + 1)
    newer = query.where(Pair.a == version.id).order_by(Pair.b.desc())
    # Adding 0 keeps SQLite from walking the whole ladder in the order of its primary key.
    older = query.where(Pair.b == version.id).order_by((Pair.a + 0).desc())
    found = [*session.scalars(newer), *session.scalars(older)]
    pairs = found[end - MAX_OPPONENTS : end]
    ids = [pair.a + pair.b - version.id for pair in pairs]
    opponents = {v.id: v for v in session.scalars(select(Version).where(Version.id.in_(ids)))}
    records = []
    for id, pair in zip(ids, pairs, strict=True):
        games, points = (
            pair.games + pair.a_forfeits + pair.b_forfeits,
            pair.points + pair.b_forfeits,
        )
        if pair.a == version.id:
            records.append(Record(opponents[id], games, points / games, pair.b_forfeits))
        else:
            records.append(Record(opponents[id], games, (games - points) / games, pair.a_forfeits))
    return Page(records, page, len(found) > end)


def duel_rating(session: Session, version: Version) -> float:
    """A version's rating on the duel ladder, for seeding a tournament.

    A version with none takes its predecessor's, or else that of the season before.
    """
    duels = select(Ladder.id).filter_by(position=ladder_named(session, "duel").position)
    rated = select(Standing.elo).join(Version).where(Version.bot_id == version.bot_id)
    rated = rated.where(Standing.ladder_id.in_(duels), Standing.rated, Version.id <= version.id)
    elo = session.scalar(rated.order_by(Version.id.desc(), Standing.ladder_id.desc()))
    return -math.inf if elo is None else elo
