"""Unrated duels that an author asks for."""

from datetime import datetime, timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from raurau_platform.accounts.models import User
from raurau_platform.bots.models import Bot, Version
from raurau_platform.bots.ownership import own_bot
from raurau_platform.core.errors import Conflict, Refused
from raurau_platform.core.plurals import counted, in_words
from raurau_platform.ladders.leaderboard import leaderboard
from raurau_platform.ladders.manage import ladder_named
from raurau_platform.ladders.seasons import seasons_of
from raurau_platform.matches.models import Match
from raurau_platform.matches.queueing import queue_match
from raurau_platform.policy.arena import the_arena
from raurau_platform.storage.columns import now
from raurau_platform.storage.database import fetch

_QUOTA_PERIOD = timedelta(days=1)


def challenge(session: Session, user: User, bot_id: int, opponent_id: int) -> Match:
    """Queue a match between two bots' active versions, on the terms of the duel ladder."""
    own, opponent = own_bot(session, user, bot_id), fetch(session, Bot, opponent_id)
    if own.id == opponent.id:
        raise Refused("A bot cannot challenge itself.")
    if why := why_no_challenge(session, user):
        raise Conflict(why)
    versions = [_active(own), _active(opponent)]
    terms = ladder_named(session, "duel")
    return queue_match(session, "challenge", terms, versions, challenger_id=user.id)


def proposed_opponents(session: Session, count: int) -> list[Bot]:
    """Active bots to challenge: `count` uploads, and every house bot.

    The duel ladder's leaders go first. In a young season, those of the one before follow, and then
    the newest uploads.
    """
    boards = (
        leaderboard(session, each, size=count) for each in seasons_of(session, "duel")[:-3:-1]
    )
    leaders = list(dict.fromkeys(line.version.bot_id for board in boards for line in board.items))
    active = select(Version).join(Bot).where(Version.status == "active").order_by(Version.id.desc())
    known = active.where(Bot.id.in_(leaders) | Bot.owner_id.is_(None))
    newest = active.where(Bot.owner_id.is_not(None)).limit(count)
    bots = {v.bot_id: v.bot for query in (known, newest) for v in session.scalars(query)}
    in_order = [bots[id] for id in dict.fromkeys([*leaders, *bots]) if id in bots]
    uploads = [bot for bot in in_order if not bot.is_house][:count]
    return [bot for bot in in_order if bot.is_house or bot in uploads]


def challenges_left(session: Session, user: User) -> int:
    return max(the_arena(session).challenges_per_day - len(_counted_times(session, user)), 0)


def why_no_challenge(session: Session, user: User) -> str | None:
    """Why this user cannot make a challenge now, or `None` if they can."""
    quota, times = the_arena(session).challenges_per_day, _counted_times(session, user)
    if len(times) < quota:
        return None
    if not quota:
        return "Challenges are switched off in this arena."
    wait = in_words(times[-quota] + _QUOTA_PERIOD - now())
    return f"You can make {counted(quota, 'challenge')} in 24 hours. Try again in {wait}."


def _counted_times(session: Session, user: User) -> list[datetime]:
    """When the challenges that count against the quota were made, oldest first.

    One that failed or was called off does not count.
    """
    recent = Match.challenger_id == user.id, Match.created_at > now() - _QUOTA_PERIOD
    times = select(Match.created_at).where(*recent, Match.status != "failed")
    return list(session.scalars(times.order_by(Match.created_at)))


def _active(bot: Bot) -> Version:
    if bot.active_version is None:
        raise Conflict(f"{bot.name} has no active version.")
    return bot.active_version
