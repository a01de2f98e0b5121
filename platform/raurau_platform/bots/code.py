"""A version's stored code."""

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from raurau_platform.accounts.models import User
from raurau_platform.bots.models import Code, Version
from raurau_platform.core.errors import Forbidden, Gone
from raurau_sandbox import HOUSE_BOTS, Bundle


def load_bundle(session: Session, version: Version) -> Bundle:
    if version.bot.is_house:
        return HOUSE_BOTS[version.bot.name].bundle()
    return Bundle.unpack(_stored(session, version))


def source_zip(session: Session, version: Version, reader: User | None) -> bytes:
    """The code as a zip that can be uploaded again, for its owner and admins alone."""
    if not version.bot.is_open_to(reader):
        raise Forbidden("Only its owner can read a bot's code.")
    return (
        load_bundle(session, version).pack() if version.bot.is_house else _stored(session, version)
    )


def drop_code(session: Session, version: Version) -> None:
    session.execute(delete(Code).where(Code.version_id == version.id))
    version.size = 0


def _stored(session: Session, version: Version) -> bytes:
    data = session.scalar(select(Code.data).where(Code.version_id == version.id))
    if data is None:
        raise Gone(f"The code of {version.label} was deleted.")
    return data
