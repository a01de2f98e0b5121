"""Who may sign up, the quotas, and the record of what admins did."""

from sqlalchemy.orm import Session

from raurau_platform.core.errors import Refused
from raurau_platform.core.names import clean_name
from raurau_platform.policy.models import SIGN_UP_MODES, Arena


def the_arena(session: Session) -> Arena:
    return session.get_one(Arena, 1)


def set_sign_up(session: Session, mode: str, code: str = "") -> None:
    if mode not in SIGN_UP_MODES:
        raise Refused(f"Sign-up is one of: {', '.join(SIGN_UP_MODES)}.")
    arena = the_arena(session)
    arena.sign_up = mode
    arena.sign_up_code = clean_name(code, "The sign-up code") if mode == "code" else ""
