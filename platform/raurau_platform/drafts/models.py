from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from raurau_platform.storage.columns import Base, now


class Draft(Base):
    __tablename__ = "drafts"
    __table_args__ = (UniqueConstraint("owner_id", "key"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    owner_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    # The browser makes it up, so a draft has its address before the arena has heard of it.
    key: Mapped[str]
    name: Mapped[str]
    texts: Mapped[dict[str, Any]] = mapped_column(deferred=True)
    # A zip of the files that cannot be edited, such as weights.
    data: Mapped[bytes] = mapped_column(deferred=True)
    # The bytes of both, which count against the owner's quota.
    size: Mapped[int]
    # Rises with each edit. `writer` names the browser tab that made the last one.
    revision: Mapped[int]
    writer: Mapped[str]
    updated_at: Mapped[datetime] = mapped_column(default=now)
