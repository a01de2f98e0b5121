"""A bot's public name. Results and replays hold none, so a new one shows everywhere."""

import re

from sqlalchemy import select
from sqlalchemy.orm import Session

from raurau.errors import quote
from raurau_platform.accounts.models import User
from raurau_platform.bots.models import Bot
from raurau_platform.core.errors import Conflict, NotFound, Refused
from raurau_platform.core.names import clean_name, name_key
from raurau_platform.storage.database import fetch


def clean_bot_name(text: str) -> str:
    name = clean_name(text, "A bot's name")
    if name_key(name).startswith(("house:", "deleted bot")):
        raise Refused(f"The name {name} is reserved. Choose another.")
    return name


def bot_named(session: Session, owner_id: int | None, name: str) -> Bot | None:
    return session.scalar(select(Bot).filter_by(owner_id=owner_id, name_key=name_key(name)))


def find_bot(session: Session, text: str) -> Bot:
    """By its id, by `owner/name`, or by its name alone if no other bot has that."""
    text = text.strip()
    if re.fullmatch(r"[0-9]{1,18}", text):
        return fetch(session, Bot, int(text))
    owner, _, name = map(name_key, text.partition("/"))
    owners = select(User.id).where(User.name_key == owner)
    owned = Bot.owner_id.is_(None) if owner == "house" else Bot.owner_id.in_(owners)
    named = select(Bot).order_by(Bot.id).limit(10)
    found = session.scalars(named.where(owned, Bot.name_key == name)).all()
    found = found or session.scalars(named.where(Bot.name_key == name_key(text))).all()
    if not found:
        raise NotFound(f"There is no bot called {quote(text)}.")
    if len(found) > 1:
        listed = ", ".join(f"{bot.owner_name}/{bot.name}" for bot in found)
        raise Refused(f"Several bots have that name. Write one of: {listed}.")
    return found[0]


def rename_bot(session: Session, bot: Bot, text: str) -> None:
    name = clean_bot_name(text)
    if bot_named(session, bot.owner_id, name) not in (None, bot):
        raise Conflict(f"You have a bot called {name} already. Choose another name.")
    bot.name, bot.name_key = name, name_key(name)
