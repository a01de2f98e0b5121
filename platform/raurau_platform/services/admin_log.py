"""The record of what admins did."""

import re

from sqlalchemy import select
from sqlalchemy.orm import Session

from raurau_platform.accounts.models import AdminAction, User
from raurau_platform.bots.models import Bot
from raurau_platform.storage.paging import Page, newest_first, with_rows


def mention(subject: User | Bot) -> str:
    """A placeholder for a name in the record, so that a deleted account leaves no name there."""
    return f"<{'user' if isinstance(subject, User) else 'bot'} {subject.id}>"


def with_names(session: Session, text: str) -> str:
    """The text with today's name for each mention."""

    def name(found: re.Match[str]) -> str:
        if found[1] == "user":
            return session.get_one(User, int(found[2])).name
        bot = session.get_one(Bot, int(found[2]))
        return f"{bot.owner_name}/{bot.name}"

    return re.sub(r"<(user|bot) (\d+)>", name, text)


def record_action(session: Session, actor: User | None, text: str) -> None:
    session.add(AdminAction(actor=actor, text=text))


def admin_actions(session: Session, page: int, cursor: int | None = None) -> Page[AdminAction]:
    ids = newest_first(session, select(AdminAction.id), AdminAction.id, page, cursor)
    return with_rows(session, AdminAction, ids)
