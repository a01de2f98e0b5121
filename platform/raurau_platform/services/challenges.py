"""Unrated duels that an author asks for."""

from datetime import timedelta

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from raurau_platform.accounts.models import User
from raurau_platform.bots.models import Bot, Version
from raurau_platform.bots.ownership import own_bot
from raurau_platform.core.errors import Conflict, Refused
from raurau_platform.ladders.manage import ladder_named
from raurau_platform.matches.models import Match
from raurau_platform.matches.queueing import queue_match
from raurau_platform.policy.arena import the_arena
from raurau_platform.storage.columns import now
from raurau_platform.storage.database import fetch


def challenge(session: Session, user: User, bot_id: int, opponent_id: int) -> Match:
    """Queue a match between two bots' active versions, on the terms of the duel ladder."""
    own, opponent = own_bot(session, user, bot_id), fetch(session, Bot, opponent_id)
    if own.id == opponent.id:
        raise Refused("A bot cannot challenge itself.")
    if challenges_left(session, user) <= 0:
        quota = the_arena(session).challenges_per_day
        raise Conflict(f"You can make {quota} challenges in 24 hours. Try again later.")
    versions = [_active(own), _active(opponent)]
    terms = ladder_named(session, "duel")
    return queue_match(session, "challenge", terms, versions, challenger_id=user.id)


def challenges_left(session: Session, user: User) -> int:
    recent = Match.challenger_id == user.id, Match.created_at > now() - timedelta(days=1)
    made = session.execute(select(func.count()).where(*recent)).scalar_one()
    return max(the_arena(session).challenges_per_day - made, 0)


def _active(bot: Bot) -> Version:
    if bot.active_version is None:
        raise Conflict(f"{bot.name} has no active version.")
    return bot.active_version
