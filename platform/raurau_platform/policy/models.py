from datetime import datetime
from secrets import token_hex

from sqlalchemy.orm import Mapped, mapped_column

from raurau_platform.storage.columns import Base

SIGN_UP_MODES = ("open", "code", "closed")


class Arena(Base):
    """The one row that holds the arena's keys, and the policy that admins set in the browser."""

    __tablename__ = "arena"

    id: Mapped[int] = mapped_column(primary_key=True)
    # Marks this arena's containers, so that cleaning up leaves those of others alone.
    label: Mapped[str] = mapped_column(default=lambda: token_hex(8))
    secret_key: Mapped[str] = mapped_column(default=lambda: token_hex(32))
    sign_up: Mapped[str] = mapped_column(default="open")
    sign_up_code: Mapped[str] = mapped_column(default="")
    active_bots: Mapped[int] = mapped_column(default=3)
    code_mb: Mapped[int] = mapped_column(default=200)
    challenges_per_day: Mapped[int] = mapped_column(default=20)
    scheduler_alive_until: Mapped[datetime | None]
