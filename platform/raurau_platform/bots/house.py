"""The house bots' rows."""

import logging

from sqlalchemy import select
from sqlalchemy.orm import Session

from raurau_platform.bots.models import Bot, Version
from raurau_sandbox import HOUSE_BOTS

log = logging.getLogger(__name__)

ANCHOR = "house:greedy"


def add_house_bots(session: Session) -> None:
    """Add those that the database lacks."""
    present = set(session.scalars(select(Bot.name).where(Bot.owner_id.is_(None))))
    for name in (name for name in HOUSE_BOTS if name not in present):
        if reason := HOUSE_BOTS[name].why_unavailable():
            log.warning("%s It stays off the ladders.", reason)
            continue
        bot = Bot(name=name, name_key=name)
        session.add(Version(bot=bot, number=1, status="active", passed_check=True))
        session.flush()


def house_version(session: Session, name: str) -> Version:
    query = select(Version).join(Bot).where(Bot.owner_id.is_(None), Bot.name_key == name)
    return session.scalars(query).one()
