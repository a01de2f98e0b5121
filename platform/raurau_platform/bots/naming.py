"""A bot's public name. Results and replays hold none, so a new one shows everywhere."""

import re

from sqlalchemy import ColumnElement, false, func, select
from sqlalchemy.orm import Session

from raurau.errors import quote
from raurau_platform.accounts.models import User
from raurau_platform.bots.models import Bot
from raurau_platform.core.errors import Conflict, NotFound, Refused
from raurau_platform.core.names import clean_name, name_key

_FULL_NAME = func.coalesce(User.name_key, "house").concat("/").concat(Bot.name_key)


def clean_bot_name(text: str) -> str:
    name = clean_name(text, "A bot's name")
    if name_key(name).startswith(("house:", "deleted bot")):
        raise Refused(f"The name {name} is reserved. Choose another.")
    return name


def bot_named(session: Session, owner_id: int | None, name: str) -> Bot | None:
    return session.scalar(select(Bot).filter_by(owner_id=owner_id, name_key=name_key(name)))


def bot_is_like(text: str) -> ColumnElement[bool]:
    """The SQL condition that a bot answers to a search: its id, or any part of `owner/name`.

    The query must join `Bot.owner`, as an outer join.
    """
    return _FULL_NAME.contains(name_key(text), autoescape=True) | _has_id(text)


def find_bot(session: Session, text: str) -> Bot:
    """The one bot that a search means. A whole name goes before an id, and that before a part."""
    key, bots = name_key(text), select(Bot).outerjoin(Bot.owner).order_by(Bot.id).limit(10)
    names = _FULL_NAME.in_([key]), Bot.name_key == key, Bot.name_key == f"house:{key}"
    for condition in (*names, _has_id(text), bot_is_like(text)):
        found = session.scalars(bots.where(condition)).all()
        if len(found) > 1:
            listed = ", ".join(f"{bot.owner_name}/{bot.name}" for bot in found)
            raise Refused(f"Several bots have that name. Write one of: {listed}.")
        if found:
            return found[0]
    raise NotFound(f"There is no bot called {quote(text.strip())}.")


def _has_id(text: str) -> ColumnElement[bool]:
    digits = re.fullmatch(r"[0-9]{1,9}", text.strip())
    return Bot.id == int(digits[0]) if digits else false()


def rename_bot(session: Session, bot: Bot, text: str) -> None:
    name = clean_bot_name(text)
    if bot_named(session, bot.owner_id, name) not in (None, bot):
        raise Conflict(f"You have a bot called {name} already. Choose another name.")
    bot.name, bot.name_key = name, name_key(name)
