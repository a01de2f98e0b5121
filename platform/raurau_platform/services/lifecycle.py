"""Which version of a bot plays: verdicts, going back, retiring, quarantine and suspension."""

from contextlib import suppress

from sqlalchemy.orm import Session

from raurau_platform.bots.models import Bot, Version
from raurau_platform.bots.ownership import check_active_quota, lock_bots_of
from raurau_platform.core.errors import Conflict, Refused
from raurau_platform.matches.models import Participant
from raurau_platform.matches.queueing import drop_queued_ladder_matches, drop_queued_matches
from raurau_platform.storage.columns import now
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
        version.status, version.message, version.stopped_by = "rejected", verdict.message, ""
    elif newer.number > version.number:
        version.status, version.message = "retired", f"Replaced by version {newer.number}."
    elif version.stopped_by == "owner":
        version.status, version.message = "retired", "It was retired while it was being checked."
    elif bot.is_suspended:
        version.status, version.message = "retired", "It passed its check, but is suspended."
        version.stopped_by = "suspension"
    else:
        make_active(session, version, verdict.message)


def activate(session: Session, version: Version) -> None:
    """Go back to a retired version. It keeps the results that it had."""
    if version.status != "retired":
        raise Conflict(f"Version {version.number} is {version.status}; only a retired one returns.")
    _require_code(version)
    check_active_quota(session, version.bot)
    for waiting in version.bot.versions:
        if waiting.status == "checking":
            waiting.stopped_by = "owner"  # going back is the later decision
    make_active(session, version, "Brought back by its owner.")


def retire(session: Session, bot: Bot) -> None:
    lock_bots_of(session, bot.owner_id)
    if not bot.can_retire:
        raise Conflict(f"{bot.name} has no active version.")
    withdraw(session, bot, "owner", "Retired by its owner.")


def withdraw(session: Session, bot: Bot, stopped_by: str, why: str) -> None:
    """Take a bot off the ladders, and call off its queued challenges and waiting versions."""
    lock_bots_of(session, bot.owner_id)
    for version in bot.versions:
        if version.is_active_or_pending:
            version.stopped_by = stopped_by
            if version.status != "checking":
                _stop(session, version, "retired", why)
    drop_queued_matches(session, "challenge", Participant.bot_id == bot.id)


def resume(session: Session, bot: Bot) -> None:
    """Undo a suspension, unless another still holds. The version that it stopped plays again."""
    lock_bots_of(session, bot.owner_id)
    if bot.is_suspended:
        return
    for version in bot.versions:
        if version.stopped_by != "suspension":
            continue
        if version.status == "retired":
            _reactivate(session, version)
        else:  # its check has yet to end
            version.stopped_by = "" if _fits_quota(session, bot) else "owner"


def _reactivate(session: Session, version: Version) -> None:
    version.stopped_by = ""
    if newer := version.bot.active_version:
        version.message = f"Replaced by version {newer.number}."
    elif version.size and _fits_quota(session, version.bot):
        make_active(session, version, "Its suspension is lifted.")
    else:
        version.message = (
            "Its suspension is lifted, but its code or its place in the quota is gone."
        )


def _fits_quota(session: Session, bot: Bot) -> bool:
    with suppress(Refused):
        check_active_quota(session, bot)
        return True
    return False


def quarantine(session: Session, version: Version, why: str) -> None:
    """Stop a version that is quarantined on every ladder, which frees its place in the quota."""
    _stop(session, version, "quarantined", why)
    drop_queued_matches(session, "challenge", Participant.version_id == version.id)


def release(session: Session, version: Version, why: str) -> None:
    """Undo `quarantine`. It displaces no version that has become active since."""
    _require_code(version)
    if version.bot.active_version:
        version.status, version.message = "retired", why
    else:
        check_active_quota(session, version.bot)
        make_active(session, version, why)


def suspend_bot(session: Session, bot: Bot, suspended: bool) -> None:
    if bot.is_house:
        raise Conflict("A house bot cannot be suspended: the ratings rest on it.")
    lock_bots_of(session, bot.owner_id)
    if bot.is_deleted:
        raise Conflict("This bot was deleted with its owner's account.")
    bot.suspended = suspended
    if suspended:
        withdraw(session, bot, "suspension", "An admin suspended this bot.")
    else:
        resume(session, bot)


def _require_code(version: Version) -> None:
    if not version.size:
        raise Conflict(f"The code of version {version.number} was deleted.")


def make_active(session: Session, version: Version, why: str) -> None:
    if replaced := version.bot.active_version:
        _stop(session, replaced, "retired", f"Replaced by version {version.number}.")
    version.status, version.message, version.stopped_by = "active", why, ""
    version.active_since = now()


def _stop(session: Session, version: Version, status: str, why: str) -> None:
    version.status, version.message = status, why
    drop_queued_ladder_matches(session, Participant.version_id == version.id)
