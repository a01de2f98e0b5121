"""A version's stored code."""

from sqlalchemy import delete, exists, select
from sqlalchemy.orm import Session

from raurau_platform.accounts.models import User
from raurau_platform.bots.models import Code, Version
from raurau_platform.errors import Conflict, Forbidden, Gone
from raurau_platform.jobs.models import Job
from raurau_platform.matches.models import Participant
from raurau_platform.tournaments.entries import holder_of
from raurau_sandbox import Bundle, read_bot


def load_bundle(session: Session, version: Version) -> Bundle:
    if version.bot.is_house:
        return read_bot(version.bot.name)
    return Bundle.unpack(_stored(session, version))


def source_zip(session: Session, version: Version, reader: User | None) -> bytes:
    """The code as a zip that can be uploaded again, for its owner and admins alone."""
    if not version.bot.is_open_to(reader):
        raise Forbidden("Only its owner can read a bot's code.")
    return (
        load_bundle(session, version).pack() if version.bot.is_house else _stored(session, version)
    )


def delete_code(session: Session, version: Version) -> None:
    """Make room in the owner's quota. The version's results stay, but it can never play again."""
    if version.status in ("checking", "active"):
        raise Conflict(f"Version {version.number} is {version.status}, so its code is in use.")
    if tournament := holder_of(session, version):
        raise Conflict(f"Version {version.number} is entered in {tournament.name}, so it is kept.")
    waiting = exists().where(
        Participant.version_id == version.id, Participant.match_id == Job.match_id
    )
    if session.scalar(select(waiting)):
        raise Conflict(f"Version {version.number} still has a match to play. Try again after it.")
    drop_code(session, version)


def drop_code(session: Session, version: Version) -> None:
    session.execute(delete(Code).where(Code.version_id == version.id))
    version.size = 0


def _stored(session: Session, version: Version) -> bytes:
    data = session.scalar(select(Code.data).where(Code.version_id == version.id))
    if data is None:
        raise Gone(f"The code of {version.label} was deleted.")
    return data
