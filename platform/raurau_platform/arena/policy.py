"""Who may sign up, the quotas, and the record of what admins did."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from raurau_platform.accounts.models import User
from raurau_platform.arena.models import SIGN_UP_MODES, AdminAction, Arena
from raurau_platform.errors import Refused
from raurau_platform.names import clean_name
from raurau_platform.storage.paging import Page, page_of


def the_arena(session: Session) -> Arena:
    return session.get_one(Arena, 1)


def set_sign_up(session: Session, mode: str, code: str = "") -> None:
    if mode not in SIGN_UP_MODES:
        raise Refused(f"Sign-up is one of: {', '.join(SIGN_UP_MODES)}.")
    arena = the_arena(session)
    arena.sign_up = mode
    arena.sign_up_code = clean_name(code, "The sign-up code") if mode == "code" else ""


def record_action(session: Session, actor: User | None, text: str) -> None:
    session.add(AdminAction(actor=actor, text=text))


def admin_actions(session: Session, page: int) -> Page[AdminAction]:
    return page_of(session, select(AdminAction).order_by(AdminAction.id.desc()), page)
