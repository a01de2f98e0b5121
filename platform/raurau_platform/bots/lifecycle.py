"""Which version of a bot plays: verdicts, going back, retiring, quarantine and suspension."""

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from raurau_platform.accounts.models import User
from raurau_platform.arena.policy import the_arena
from raurau_platform.bots.code import drop_code
from raurau_platform.bots.models import Bot, Version
from raurau_platform.errors import Conflict, Forbidden
from raurau_platform.jobs.models import Job
from raurau_platform.matches.models import Participant, Report
from raurau_platform.matches.queueing import drop_queued_ladder_matches
from raurau_platform.storage.database import fetch, lock
from raurau_sandbox import Verdict


def lock_bots_of(session: Session, owner_id: int | None) -> None:
    """Statuses and quotas span an author's bots, so these change one transaction at a time."""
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


def claim_a_place(session: Session, bot: Bot) -> None:
    """Refuse unless this bot may be one of its owner's active ones."""
    if bot.suspended:
        raise Forbidden(f"An admin has suspended {bot.name}.")
    # It was in order when the request began, but reading an upload takes a while.
    if bot.owner and not bot.owner.is_active:
        raise Forbidden("This account is suspended or deleted.")
    quota = the_arena(session).active_bots
    others = select(func.count(Bot.id.distinct())).join(Version)
    others = others.where(Bot.owner_id == bot.owner_id, Bot.id != bot.id)
    if (
        session.execute(others.where(Version.status.in_(["active", "checking"]))).scalar_one()
        >= quota
    ):
        raise Conflict(
            f"You can have {quota} active bots. Retire one, or upload this as a new version of one."
        )


def record_verdict(session: Session, version: Version, verdict: Verdict) -> None:
    lock_bots_of(session, version.bot.owner_id)
    bot = version.bot
    if bot.owner and bot.owner.deleted:
        return
    version.passed_check, version.log = verdict.ok, verdict.log
    # Checks can end out of order, and the later upload is the one that its author means.
    newer = next((v for v in bot.versions if v.passed_check), version)
    if not verdict.ok:
        version.status, version.message = "rejected", verdict.message
    elif newer.number > version.number:
        version.status, version.message = "retired", f"Replaced by version {newer.number}."
    elif bot.suspended or (bot.owner and bot.owner.suspended):
        version.status, version.message = "retired", "It passed its check, but is suspended."
    else:
        _make_active(session, version, verdict.message)


def activate(session: Session, version: Version) -> None:
    """Go back to a retired version. It keeps the results that it had."""
    if version.status != "retired":
        raise Conflict(f"Version {version.number} is {version.status}; only a retired one returns.")
    if not version.size:
        raise Conflict(f"The code of version {version.number} was deleted.")
    claim_a_place(session, version.bot)
    _make_active(session, version, "Brought back by its owner.")


def retire(session: Session, bot: Bot) -> None:
    if not withdraw(session, bot, "Retired by its owner."):
        raise Conflict(f"{bot.name} has no active version.")


def withdraw(session: Session, bot: Bot, why: str) -> bool:
    """Take a bot off the ladders, and say whether it was on them."""
    lock_bots_of(session, bot.owner_id)
    version = bot.active_version
    if version:
        _stop(session, version, "retired", why)
    return version is not None


def quarantine(session: Session, version: Version, why: str) -> None:
    lock_bots_of(session, version.bot.owner_id)
    if version.status == "active":
        _stop(session, version, "quarantined", why)


def suspend_bot(session: Session, bot: Bot, suspended: bool) -> None:
    if bot.is_house:
        raise Conflict("A house bot cannot be suspended: the ratings rest on it.")
    if suspended:
        withdraw(session, bot, "An admin suspended this bot.")
    bot.suspended = suspended


def erase_bot(session: Session, bot: Bot) -> None:
    """Remove all of a bot but its results."""
    withdraw(session, bot, "")
    for version in bot.versions:
        if version.status == "checking":
            version.status = "rejected"
            # A slot locks its job and then the bots, so to wait for the job here would deadlock.
            job = select(Job.id).filter_by(version_id=version.id).with_for_update(skip_locked=True)
            session.execute(delete(Job).where(Job.id.in_(job)))
        version.message, version.log = "Its owner deleted their account.", ""
        drop_code(session, version)
    seats = select(Participant.id).where(Participant.bot_id == bot.id)
    session.execute(delete(Report).where(Report.participant_id.in_(seats)))
    bot.name = bot.name_key = f"deleted bot {bot.id}"


def _make_active(session: Session, version: Version, why: str) -> None:
    if replaced := version.bot.active_version:
        _stop(session, replaced, "retired", f"Replaced by version {version.number}.")
    version.status, version.message = "active", why


def _stop(session: Session, version: Version, status: str, why: str) -> None:
    version.status, version.message = status, why
    drop_queued_ladder_matches(session, Participant.version_id == version.id)
