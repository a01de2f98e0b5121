"""The house bots' rows."""

import logging

from sqlalchemy import select
from sqlalchemy.orm import Session

from raurau_platform.bots.models import Bot, Version
from raurau_sandbox import HOUSE_BOTS

log = logging.getLogger(__name__)

ANCHOR = "house:greedy"


def add_house_versions(session: Session) -> list[Version]:
    """Add this release's versions where the database lacks them. The caller makes them active."""
    bots = {bot.name: bot for bot in session.scalars(select(Bot).where(Bot.owner_id.is_(None)))}
    added = []
    for name, shipped in HOUSE_BOTS.items():
        if name in bots and bots[name].versions[0].number >= shipped.version:
            continue
        if reason := shipped.why_unavailable():
            log.warning("%s It stays off the ladders.", reason)
            continue
        bot = bots.get(name) or Bot(name=name, name_key=name)
        added.append(Version(bot=bot, number=shipped.version, status="checking", passed_check=True))
        session.add(added[-1])
        session.flush()
    return added


def house_version(session: Session, name: str) -> Version:
    """A house bot's newest version."""
    query = select(Version).join(Bot).where(Bot.owner_id.is_(None), Bot.name_key == name)
    return session.scalars(query.order_by(Version.number.desc()).limit(1)).one()


def is_outdated(version: Version) -> bool:
    """Whether this is a house bot's earlier version. Its code is not shipped, so it cannot play."""
    return version.bot.is_house and version.number < HOUSE_BOTS[version.bot.name].version


def cost_of(bot_name: str, owner_id: int | None) -> int:
    """How many times as long as others a bot's games are known to take. Uploads count as 1."""
    return HOUSE_BOTS[bot_name].cost if owner_id is None else 1
