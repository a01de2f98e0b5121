"""API tokens."""

from hashlib import sha256
from secrets import token_urlsafe

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from raurau_platform.accounts.models import Token, User
from raurau_platform.core.errors import Conflict, NotFound
from raurau_platform.core.names import clean_name

MAX_TOKENS = 50


def digest(secret: str) -> str:
    """Hash a secret for storing. A fast hash is enough for one that is random and long."""
    return sha256(secret.encode(errors="replace")).hexdigest()


def make_token(session: Session, user: User, label: str, secret: str = "") -> str:
    """Create a token and return its text, which cannot be read again later."""
    if len(tokens_of(session, user)) >= MAX_TOKENS:
        raise Conflict(f"An account has at most {MAX_TOKENS} tokens. Revoke one first.")
    token = token_of(secret or token_urlsafe(32))
    session.add(Token(user=user, hash=digest(token), label=clean_name(label, "A token's label")))
    return token


def token_of(secret: str) -> str:
    return f"raurau_{secret}"


def tokens_of(session: Session, user: User) -> list[Token]:
    return list(session.scalars(select(Token).where(Token.user_id == user.id).order_by(Token.id)))


def revoke_token(session: Session, user: User, token_id: int) -> None:
    token = session.get(Token, token_id)
    if token is None or token.user_id != user.id:
        raise NotFound(f"This account has no token {token_id}. It may be revoked already.")
    session.delete(token)


def revoke_all_tokens(session: Session, user: User) -> None:
    session.execute(delete(Token).where(Token.user_id == user.id))


def user_of_token(session: Session, secret: str) -> User | None:
    user = session.scalar(select(User).join(Token).where(Token.hash == digest(secret)))
    return user if user and user.is_active else None
