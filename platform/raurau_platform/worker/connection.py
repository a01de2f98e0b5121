"""A slot's database connection, which lets an arena have more slots than connections."""

from contextlib import suppress
from typing import Any

from sqlalchemy import event

from raurau_platform.core.settings import Settings
from raurau_platform.storage.database import UNAVAILABLE, Database, database_url, postgres_engine

_IS_HALF_FULL = (
    "SELECT 2 * sum(numbackends) > current_setting('max_connections')::int FROM pg_stat_database"
)


class SlotDatabase(Database):
    """On PostgreSQL, one connection that a slot and its heartbeat share.

    Connecting costs as much as storing a result, so the connection is usually kept. But if over
    half of the server's connections were in use when it was opened, `give_back` closes it.
    """

    def __init__(self, settings: Settings) -> None:
        super().__init__(url := database_url(settings))
        self.is_crowded = self._has_borrowed = False
        if settings.database_url:
            self.engine = postgres_engine(url, pool_size=1, max_overflow=0, pool_timeout=None)
            event.listen(self.engine, "connect", self._check_crowding)

    def give_back(self) -> None:
        if self._has_borrowed:
            with suppress(*UNAVAILABLE), self.engine.connect() as connection:
                self._has_borrowed = False
                connection.invalidate()

    def _check_crowding(self, connection: Any, record: object) -> None:
        self.is_crowded = self._has_borrowed = connection.execute(_IS_HALF_FULL).fetchone()[0]
        connection.rollback()
