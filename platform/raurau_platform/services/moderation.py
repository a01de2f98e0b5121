"""Roles, suspensions and the end of an account."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from raurau_platform.accounts.models import ROLES, User
from raurau_platform.accounts.tokens import revoke_all_tokens
from raurau_platform.accounts.users import DELETED, set_password, sign_out_everywhere
from raurau_platform.bots.ownership import lock_bots_of
from raurau_platform.bots.queries import bots_of
from raurau_platform.core.errors import Conflict, Refused
from raurau_platform.drafts.saving import delete_drafts
from raurau_platform.runs.queueing import erase_runs
from raurau_platform.services.deletion import erase_bot
from raurau_platform.services.lifecycle import resume, withdraw
from raurau_platform.storage.database import lock
from raurau_platform.tournaments.kept_code import note_deletion


def set_role(session: Session, user: User, role: str) -> None:
    if role not in ROLES:
        raise Refused(f"The roles are {', '.join(ROLES)}.")
    if role != "admin":
        _require_another_admin(session, user)
    user.role = role


def suspend_user(session: Session, user: User, suspended: bool) -> None:
    """Suspend a user or lift that. While suspended they cannot sign in, and their bots stop."""
    if suspended:
        _require_another_admin(session, user)
        sign_out_everywhere(session, user)
    lock_bots_of(session, user.id)
    user.suspended = suspended
    for bot in bots_of(session, user):
        if suspended:
            withdraw(session, bot, "suspension", "Its owner's account was suspended.")
        else:
            resume(session, bot)


def delete_account(session: Session, user: User) -> None:
    """Remove the user's names, code and logs, except for the code that a tournament has graded.

    Results stay, since others' ratings rest on them.
    """
    _require_another_admin(session, user)
    erase_runs(session, user)
    delete_drafts(session, user)
    lock_bots_of(session, user.id)
    graded = note_deletion(session, user)
    for bot in bots_of(session, user):
        erase_bot(session, bot, kept=graded)
    revoke_all_tokens(session, user)
    set_password(session, user, None)
    user.name = user.name_key = f"{DELETED} {user.id}"
    user.role, user.deleted = "author", True


def _require_another_admin(session: Session, user: User) -> None:
    """Refuse a change that would leave the arena with no admin who can sign in."""
    lock(session, "users")
    others = select(User.id).where(User.role == "admin", ~User.suspended, User.id != user.id)
    able = session.scalar(others.where(User.password_hash.is_not(None)))
    if user.is_admin and not user.suspended and not able:
        raise Conflict(
            "This is the arena's only admin who can sign in. "
            "Make another one first, and let them set their password."
        )
