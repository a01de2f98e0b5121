from datetime import datetime
from secrets import token_hex
from typing import NamedTuple

from sqlalchemy.orm import Mapped, mapped_column

from raurau_platform.storage.columns import Base

SIGN_UP_MODES = {"open": "Open to all", "code": "By code", "closed": "Closed"}


class Quota(NamedTuple):
    label: str
    low: int
    high: int


# By their columns in `Arena`.
QUOTAS = {
    "active_bots": Quota("Active bots", 1, 1000),
    "code_mb": Quota("Stored code in MB", 1, 100_000),
    "challenges_per_day": Quota("Challenges a day", 0, 100_000),
    "run_minutes_per_hour": Quota("Minutes of runs an hour", 0, 60),
}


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
    # Of slot time for runs in the editor. 0 switches them off.
    run_minutes_per_hour: Mapped[int] = mapped_column(default=30, server_default="30")
    scheduler_alive_until: Mapped[datetime | None]
