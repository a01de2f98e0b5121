"""Stamping requests, and telling the scheduler up to when all of them have been dealt with."""

import asyncio
import logging
import os
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime

from raurau_platform.queue import intakes
from raurau_platform.storage.columns import now
from raurau_platform.storage.database import UNAVAILABLE, Database

log = logging.getLogger(__name__)


class Arrivals:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._name = f"{socket.gethostname()}:{os.getpid()}"
        self._pending: dict[object, datetime] = {}
        self._cleared_until = now()

    def __enter__(self) -> "Arrivals":
        with suppress(*UNAVAILABLE):  # on a full disk, pages must still be served
            self._write()
        self._cleared_until = now()  # until that was written, a start did not wait for this process
        return self

    def __exit__(self, *error: object) -> None:
        with suppress(*UNAVAILABLE), self._database.write() as session:
            intakes.close(session, self._name)

    def stamp(self, request: object, last_byte_at: datetime) -> datetime:
        """Hold up every later deadline until `release`. What was reported as clear stays so."""
        stamp = self._pending[request] = max(last_byte_at, self._cleared_until)
        return stamp

    def release(self, request: object) -> None:
        self._pending.pop(request, None)

    async def report(self) -> None:
        loop, thread = asyncio.get_running_loop(), ThreadPoolExecutor(1)
        while True:
            looked_at = now()
            # However busy the loop is, in so many turns it reads what the kernel held by then.
            for _ in range(10):
                await asyncio.sleep(0.05)
            self._cleared_until = min([looked_at, *self._pending.values()])
            try:
                await loop.run_in_executor(thread, self._write)
            except UNAVAILABLE:
                pass
            except Exception:
                log.exception("The site could not report its arrivals, and tries again.")
            await asyncio.sleep(0.5)

    def _write(self) -> None:
        with self._database.write() as session:
            intakes.report(session, self._name, self._cleared_until)
