"""Which version of a bot plays: verdicts, going back, retiring, quarantine and suspension."""

from sqlalchemy.orm import Session

from raurau_platform.bots.models import Bot, Version
from raurau_platform.bots.ownership import claim_a_place, lock_bots_of
from raurau_platform.core.errors import Conflict
from raurau_platform.matches.models import Participant
from raurau_platform.matches.queueing import drop_queued_ladder_matches
from raurau_sandbox import Verdict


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
    _require_code(version)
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
    """For an active version that is now quarantined on every ladder. It gives up its place."""
    _stop(session, version, "quarantined", why)


def release(session: Session, version: Version, why: str) -> None:
    """Undo `quarantine`. It displaces no version that has become active since."""
    _require_code(version)
    if version.bot.active_version:
        version.status, version.message = "retired", why
    else:
        claim_a_place(session, version.bot)
        _make_active(session, version, why)


def suspend_bot(session: Session, bot: Bot, suspended: bool) -> None:
    if bot.is_house:
        raise Conflict("A house bot cannot be suspended: the ratings rest on it.")
    if suspended:
        withdraw(session, bot, "An admin suspended this bot.")
    bot.suspended = suspended


def _require_code(version: Version) -> None:
    if not version.size:
        raise Conflict(f"The code of version {version.number} was deleted.")


def _make_active(session: Session, version: Version, why: str) -> None:
    if replaced := version.bot.active_version:
        _stop(session, replaced, "retired", f"Replaced by version {version.number}.")
    version.status, version.message = "active", why


def _stop(session: Session, version: Version, status: str, why: str) -> None:
    version.status, version.message = status, why
    drop_queued_ladder_matches(session, Participant.version_id == version.id)
