"""Creating users, and checking their passwords."""

from functools import cache
from hmac import compare_digest
from secrets import token_hex

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session
from werkzeug.security import check_password_hash, generate_password_hash

from raurau.validation import replace_surrogates
from raurau_platform.accounts.models import Link, User
from raurau_platform.accounts.sessions import end_all_sessions
from raurau_platform.core.errors import Conflict, Forbidden, Gone, NotFound, Refused
from raurau_platform.core.names import clean_name, name_key
from raurau_platform.policy.arena import the_arena
from raurau_platform.storage.database import fetch, lock
from raurau_platform.storage.paging import Page, page_of

PASSWORD_LENGTHS = range(8, 201)
HOUSE = "house"
DELETED = "deleted user"


def hash_password(password: str) -> str:
    """Check a password's length and hash it. That is slow, so call it outside a transaction."""
    if len(password) not in PASSWORD_LENGTHS:
        raise Refused(f"A password has {PASSWORD_LENGTHS[0]} to {PASSWORD_LENGTHS[-1]} characters.")
    return generate_password_hash(password)


def add_user(session: Session, name: str, password_hash: str | None, role: str = "author") -> User:
    name = clean_name(name, "A user name")
    key = name_key(name)
    if key == HOUSE or key.startswith(DELETED):
        raise Conflict(f"The name {name} is reserved. Choose another.")
    lock(session, "users")
    if _find(session, name):
        raise Conflict(f"The name {name} is taken. Choose another.")
    user = User(name=name, name_key=key, password_hash=password_hash, role=role)
    session.add(user)
    session.flush()
    return user


def sign_up(session: Session, name: str, password_hash: str, code: str = "") -> User:
    arena = the_arena(session)
    if arena.sign_up == "closed":
        raise Forbidden("Sign-up is closed. Ask the arena's admin for an account.")
    if arena.sign_up == "code" and not codes_match(code, arena.sign_up_code):
        raise Forbidden("That is not the sign-up code. Ask the arena's admin for it.")
    return add_user(session, name, password_hash)


def codes_match(typed: str, code: str) -> bool:
    """Compare a code that was read off a board, so case and outer spaces do not count."""
    return compare_digest(name_key(typed).encode(errors="replace"), name_key(code).encode())


def user_named(session: Session, name: str) -> User:
    user = _find(session, name)
    if user is None or user.deleted:
        raise NotFound(f"There is no user named {name!r}.")
    return user


def existing_user(session: Session, user_id: int) -> User:
    user = fetch(session, User, user_id)
    if user.deleted:
        raise Gone("This account was deleted.")
    return user


def list_users(session: Session, page: int, search: str = "") -> Page[User]:
    query = select(User).where(User.name_key.contains(name_key(search), autoescape=True))
    return page_of(session, query.where(~User.deleted).order_by(User.name_key), page)


def authenticate(session: Session, name: str, password: str) -> User:
    user = _find(session, name)
    stored = user.password_hash if user and user.password_hash else _decoy_hash()
    if not _matches(stored, password) or user is None:
        raise Forbidden("That name and password do not match.")
    if user.suspended:
        raise Forbidden("This account is suspended. Ask the arena's admin why.")
    return user


def confirm_password(user: User, password: str) -> None:
    """Ask for the password again, before a change that a stranger at the browser must not make."""
    if not _matches(user.password_hash or "", password):
        raise Forbidden("That is not your password.")


def set_password(session: Session, user: User, password_hash: str | None) -> None:
    user.password_hash = password_hash
    sign_out_everywhere(session, user)


def sign_out_everywhere(session: Session, user: User) -> None:
    """Sign the user out of every browser, and void the link that would set their password."""
    end_all_sessions(user)
    drop_links(session, user)


def drop_links(session: Session, user: User | None) -> None:
    session.execute(delete(Link).where(Link.user_id == (user.id if user else None)))


def count_admins(session: Session) -> int:
    """The admins who are not suspended."""
    admins = select(func.count()).where(User.role == "admin", ~User.suspended)
    return session.execute(admins).scalar_one()


def _matches(stored: str, password: str) -> bool:
    """Check a password. JSON can hold half a surrogate pair, on which hashing would raise."""
    return check_password_hash(stored, replace_surrogates(password[: PASSWORD_LENGTHS.stop]))


def _find(session: Session, name: str) -> User | None:
    return session.scalar(select(User).where(User.name_key == name_key(name)))


@cache
def _decoy_hash() -> str:
    """A hash to check for an unknown name, so that the reply's speed does not give that away."""
    return generate_password_hash(token_hex(16))
