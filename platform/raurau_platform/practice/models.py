from datetime import datetime
from typing import Any

from sqlalchemy import JSON
from sqlalchemy.orm import Mapped, mapped_column

from raurau_platform.storage.columns import Base, now


class PracticeGame(Base):
    """A visitor's game: where it began, and every move since."""

    __tablename__ = "practice_games"

    id: Mapped[str] = mapped_column(primary_key=True)
    # A random name that the visitor's session holds. It is tied to no account.
    visitor: Mapped[str] = mapped_column(index=True)
    level: Mapped[str]
    seat: Mapped[int]
    position: Mapped[dict[str, Any]]
    seed: Mapped[bytes]
    moves: Mapped[list[tuple[str, bool]]] = mapped_column(JSON)
    # Counts the visitor's moves only, since the number of all moves would reveal a bot's `end`.
    version: Mapped[int] = mapped_column(default=0)
    is_over: Mapped[bool]
    played_at: Mapped[datetime] = mapped_column(default=now, index=True)
