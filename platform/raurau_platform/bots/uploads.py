"""From an uploaded file to a version that waits for its check."""

from datetime import datetime

from sqlalchemy import func, select, tuple_
from sqlalchemy.orm import Session

from raurau_platform.accounts.models import User
from raurau_platform.bots.models import Bot, Code, Version
from raurau_platform.bots.naming import bot_named, clean_bot_name
from raurau_platform.bots.ownership import check_active_quota, lock_bots_of
from raurau_platform.bots.source_view import language_of_packed
from raurau_platform.core.errors import Conflict, Refused
from raurau_platform.core.names import name_key
from raurau_platform.drafts.saving import draft_bytes
from raurau_platform.policy.arena import the_arena
from raurau_platform.queue.models import Job
from raurau_platform.storage.columns import now
from raurau_sandbox import MB, BundleError, UploadLimits, read_upload

# So that one author cannot fill the lane for checks.
MAX_WAITING_CHECKS = 10


def pack_upload(filename: str, data: bytes, limits: UploadLimits) -> bytes:
    """Read an upload without running it. That can take a moment, so do it before `writing`."""
    try:
        return read_upload(filename, data, limits).pack()
    except BundleError as error:
        raise Refused(str(error)) from None


def add_version(
    session: Session, owner: User, bot_name: str, packed: bytes, arrived_at: datetime | None = None
) -> Version:
    """Store a packed upload under a new or an existing bot, and queue its check."""
    lock_bots_of(session, owner.id)
    bot = _find_or_add_bot(session, owner, bot_name)
    check_active_quota(session, bot)
    waiting = _waiting_checks(session, owner)
    _check_quotas(session, owner, len(packed), waiting)
    number = bot.versions[0].number + 1 if bot.versions else 1
    version = Version(bot=bot, number=number, status="checking", size=len(packed))
    version.message, version.created_at = "Waiting for its check.", arrived_at or now()
    version.language = language_of_packed(packed)
    session.add(version)
    session.flush()
    session.add(Code(version_id=version.id, data=packed))
    # Everyone's first upload goes before anyone's second.
    session.add(Job(kind="check", lane="check", version_id=version.id, priority=waiting))
    return version


def checks_ahead(session: Session, version: Version) -> int | None:
    """How many uploads are before this one in the queue, or None if it is not waiting."""
    waiting = Job.lane == "check", Job.lease.is_(None)
    job = session.scalar(select(Job).where(*waiting, Job.version_id == version.id))
    if job is None:
        return None
    ahead = Job.lease.is_not(None) | (tuple_(Job.priority, Job.id) < (job.priority, job.id))
    return session.scalar(select(func.count()).where(Job.lane == "check", ahead))


def stored_bytes(session: Session, owner: User) -> int:
    query = select(func.sum(Version.size)).join(Bot).where(Bot.owner_id == owner.id)
    return (session.scalar(query) or 0) + draft_bytes(session, owner)


def check_storage_quota(session: Session, owner: User, more_bytes: int = 0) -> None:
    code_mb = the_arena(session).code_mb
    if stored_bytes(session, owner) + more_bytes > code_mb * MB:
        raise Conflict(
            f"This would take your stored code past {code_mb} MB. "
            "Delete the code of old versions on your bots' pages, or drafts in the editor."
        )


def _find_or_add_bot(session: Session, owner: User, name: str) -> Bot:
    name = clean_bot_name(name)
    bot = bot_named(session, owner.id, name)
    if bot is None:
        bot = Bot(owner=owner, name=name, name_key=name_key(name))
        session.add(bot)
        session.flush()
    return bot


def _waiting_checks(session: Session, owner: User) -> int:
    query = select(func.count(Version.id)).join(Bot).where(Bot.owner_id == owner.id)
    return session.execute(query.where(Version.status == "checking")).scalar_one()


def _check_quotas(session: Session, owner: User, size: int, waiting: int) -> None:
    check_storage_quota(session, owner, size)
    if waiting >= MAX_WAITING_CHECKS:
        raise Conflict(f"{MAX_WAITING_CHECKS} of your uploads wait for their check. Let them end.")
