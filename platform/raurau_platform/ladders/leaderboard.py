"""Reading what the last fit stored."""

import math
from dataclasses import dataclass

from sqlalchemy import or_, select
from sqlalchemy.orm import Session, contains_eager

from raurau_platform.accounts.models import User
from raurau_platform.bots.models import Bot, Version
from raurau_platform.core.names import name_key
from raurau_platform.ladders.manage import ladder_named
from raurau_platform.ladders.models import Ladder, Pair, RatingPoint, Standing
from raurau_platform.ladders.participation import plays_on
from raurau_platform.storage.paging import PAGE_SIZE, Page, page_of

MAX_OPPONENTS = 25
MAX_POINTS = 300


@dataclass(frozen=True)
class Record:
    """Results against one opposing `version`. `score` is the share of the points won from it."""

    version: Version
    games: int
    score: float


def leaderboard(
    session: Session, ladder: Ladder, page: int = 1, search: str = "", size: int = PAGE_SIZE
) -> Page[Standing]:
    """The versions that play, or did at the season's end. `search` looks in bot and user names."""
    query = select(Standing).join(Standing.version).join(Version.bot).outerjoin(Bot.owner)
    query = query.where(Standing.ladder_id == ladder.id, Standing.rank > 0)
    if not ladder.ended_at:
        # SQLite then walks the ranks, instead of sorting all active versions.
        query = query.where(plays_on(ladder, indexed=False))
    if key := name_key(search):
        names = Bot.name_key, User.name_key
        query = query.where(or_(*(name.contains(key, autoescape=True) for name in names)))
    loaded = contains_eager(Standing.version).contains_eager(Version.bot).contains_eager(Bot.owner)
    return page_of(session, query.options(loaded).order_by(Standing.rank), page, size)


def standings_of(session: Session, version: Version) -> list[Standing]:
    """One for each ladder on which the version has played in the open season."""
    seasons = Ladder.open_seasons().with_only_columns(Ladder.id)
    query = select(Standing).where(Standing.ladder_id.in_(seasons))
    query = query.where(Standing.version_id == version.id)
    return list(session.scalars(query.join(Ladder).order_by(Ladder.position)))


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
        points = pair.points if pair.a == version.id else pair.games - pair.points
        records.append(Record(opponents[id], pair.games, points / pair.games))
    return Page(records, page, len(found) > end)


def duel_rating(session: Session, version: Version) -> float:
    """An upload of the last minute has none, and takes its predecessor's.

    Early in a season, the rating is that of the season before.
    """
    duels = select(Ladder.id).filter_by(position=ladder_named(session, "duel").position)
    rated = select(Standing.elo).join(Version).where(Version.bot_id == version.bot_id)
    rated = rated.where(Standing.ladder_id.in_(duels), Standing.games > 0, Version.id <= version.id)
    elo = session.scalar(rated.order_by(Version.id.desc(), Standing.ladder_id.desc()))
    return -math.inf if elo is None else elo
