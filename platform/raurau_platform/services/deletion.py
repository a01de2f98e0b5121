"""Deleting a version's code, or all of a bot but its results."""

from collections.abc import Container

from sqlalchemy import delete, exists, select
from sqlalchemy.orm import Session

from raurau_platform.bots.code import drop_code
from raurau_platform.bots.models import Bot, Version
from raurau_platform.core.errors import Conflict
from raurau_platform.matches.models import Participant, Report
from raurau_platform.queue.models import Job
from raurau_platform.services.lifecycle import withdraw
from raurau_platform.tournaments.kept_code import release_code


def delete_code(session: Session, version: Version) -> None:
    """Delete a version's code to free quota. Its results stay, but it can never play again."""
    if version.status in ("checking", "active"):
        raise Conflict(f"Version {version.number} is {version.status}, so its code is in use.")
    release_code(session, version)
    waiting = exists().where(
        Participant.version_id == version.id, Participant.match_id == Job.match_id
    )
    if session.scalar(select(waiting)):
        raise Conflict(f"Version {version.number} still has a match to play. Try again after it.")
    drop_code(session, version)


def erase_bot(session: Session, bot: Bot, kept: Container[Version]) -> None:
    """Remove all of a bot but its results, and the code of the versions `kept`."""
    withdraw(session, bot, "owner", "")
    for version in bot.versions:
        if version.status == "checking":
            version.status = "rejected"
            # A slot locks its job and then the bots, so to wait for the job here would deadlock.
            job = select(Job.id).filter_by(version_id=version.id).with_for_update(skip_locked=True)
            session.execute(delete(Job).where(Job.id.in_(job)))
        version.stopped_by = "owner"
        version.message, version.log = "Its owner deleted their account.", ""
        if version not in kept:
            drop_code(session, version)
    seats = select(Participant.id).where(Participant.bot_id == bot.id)
    session.execute(delete(Report).where(Report.participant_id.in_(seats)))
    bot.name = bot.name_key = f"deleted bot {bot.id}"
