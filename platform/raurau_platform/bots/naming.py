"""A bot's public name. Results and replays hold none, so a new one shows everywhere."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from raurau_platform.bots.models import Bot
from raurau_platform.core.errors import Conflict, Refused
from raurau_platform.core.names import clean_name, name_key


def clean_bot_name(text: str) -> str:
    name = clean_name(text, "A bot's name")
    if name_key(name).startswith(("house:", "deleted bot")):
        raise Refused(f"The name {name} is reserved. Choose another.")
    return name


def bot_named(session: Session, owner_id: int | None, name: str) -> Bot | None:
    return session.scalar(select(Bot).filter_by(owner_id=owner_id, name_key=name_key(name)))


def rename_bot(session: Session, bot: Bot, text: str) -> None:
    name = clean_bot_name(text)
    if bot_named(session, bot.owner_id, name) not in (None, bot):
        raise Conflict(f"You have a bot called {name} already. Choose another name.")
    bot.name, bot.name_key = name, name_key(name)
