"""Roles, suspensions and the end of an account."""

from sqlalchemy import delete
from sqlalchemy.orm import Session

from raurau_platform.accounts.links import drop_links
from raurau_platform.accounts.models import ROLES, Token, User
from raurau_platform.accounts.users import DELETED, count_admins, set_password
from raurau_platform.bots.ownership import lock_bots_of
from raurau_platform.bots.queries import bots_of
from raurau_platform.core.errors import Conflict, Refused
from raurau_platform.services.deletion import erase_bot
from raurau_platform.services.lifecycle import withdraw
from raurau_platform.storage.database import lock
from raurau_platform.tournaments.invitations import forget_student


def set_role(session: Session, user: User, role: str) -> None:
    if role not in ROLES:
        raise Refused(f"The roles are {', '.join(ROLES)}.")
    if role != "admin":
        _keep_an_admin(session, user)
    user.role = role


def suspend_user(session: Session, user: User, suspended: bool) -> None:
    """A suspended user cannot sign in, and their bots stop. Lifting it starts none of them."""
    if suspended:
        _keep_an_admin(session, user)
        lock_bots_of(session, user.id)
        for bot in bots_of(session, user):
            withdraw(session, bot, "Its owner's account was suspended.")
    user.suspended = suspended


def delete_account(session: Session, user: User) -> None:
    """Remove the user's names, code and logs. Results stay, since others' ratings rest on them."""
    _keep_an_admin(session, user)
    lock_bots_of(session, user.id)
    for bot in bots_of(session, user):
        erase_bot(session, bot)
    session.execute(delete(Token).where(Token.user_id == user.id))
    drop_links(session, user)
    forget_student(session, user)
    set_password(user, None)
    user.name = user.name_key = f"{DELETED} {user.id}"
    user.role, user.deleted = "author", True


def _keep_an_admin(session: Session, user: User) -> None:
    lock(session, "users")
    if user.is_admin and not user.suspended and count_admins(session) == 1:
        raise Conflict("This is the arena's only admin. Make another one first.")
