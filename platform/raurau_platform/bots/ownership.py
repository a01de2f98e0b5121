"""Who owns a bot, and how many bots an author may have active."""

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from raurau_platform.accounts.models import User
from raurau_platform.bots.models import Bot, Version
from raurau_platform.core.errors import Conflict, Forbidden
from raurau_platform.core.plurals import counted
from raurau_platform.policy.arena import the_arena
from raurau_platform.storage.database import fetch, lock


def lock_bots_of(session: Session, owner_id: int | None) -> None:
    """Lock all of an author's bots, and have their rows read again.

    Statuses and quotas span an author's bots, so one transaction at a time may change them.
    """
    lock(session, f"bots of {owner_id}")
    session.flush()
    session.expire_all()


def own_bot(session: Session, user: User, bot_id: int) -> Bot:
    """One of the user's bots, locked for a change."""
    lock_bots_of(session, user.id)
    bot = fetch(session, Bot, bot_id)
    if bot.owner_id != user.id:
        raise Forbidden("Only its owner can do that to a bot.")
    return bot


def own_version(session: Session, user: User, version_id: int) -> Version:
    version = fetch(session, Version, version_id)
    own_bot(session, user, version.bot_id)
    return version


def check_active_quota(session: Session, bot: Bot) -> None:
    """Refuse unless this bot may be one of its owner's active ones."""
    if bot.suspended:
        raise Forbidden(f"An admin has suspended {bot.name}.")
    # It was in order when the request began, but reading an upload takes a while.
    if bot.owner and not bot.owner.is_active:
        raise Forbidden("This account is suspended or deleted.")
    quota = the_arena(session).active_bots
    others = select(func.count(Bot.id.distinct())).join(Version)
    others = others.where(Bot.owner_id == bot.owner_id, Bot.id != bot.id, Version.stopped_by == "")
    if (
        session.execute(others.where(Version.status.in_(["active", "checking"]))).scalar_one()
        >= quota
    ):
        raise Conflict(
            f"You can have {counted(quota, 'active bot')}. "
            "Retire one, or upload this as a new version of one."
        )
