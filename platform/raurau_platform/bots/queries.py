"""Finding bots."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from raurau_platform.accounts.models import User
from raurau_platform.bots.models import Bot


def bots_of(session: Session, owner: User) -> list[Bot]:
    return list(session.scalars(select(Bot).where(Bot.owner_id == owner.id).order_by(Bot.id)))
