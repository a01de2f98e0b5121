"""Giving each request its time of arrival, and reporting how far all of them are answered."""

import asyncio
import logging
import os
import socket
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime, timedelta

from raurau_platform.queue import web_processes
from raurau_platform.storage.columns import now
from raurau_platform.storage.database import UNAVAILABLE, Database
from raurau_platform.tournaments.downtime import make_up_for_downtime

log = logging.getLogger(__name__)

# A loop that stands still for so long was frozen, as on a laptop that slept.
_FROZEN = timedelta(seconds=30)


class Arrivals:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._name = f"{socket.gethostname()}:{os.getpid()}"
        self._pending: dict[object, datetime] = {}
        self._done_before = now()
        # Whether this process could take no uploads for a while: it is new, or lost its database.
        self._was_away = True

    def __enter__(self) -> "Arrivals":
        with suppress(*UNAVAILABLE):  # on a full disk, pages must still be served
            self._write(is_first=True)
        return self

    def __exit__(self, *error: object) -> None:
        with suppress(*UNAVAILABLE), self._database.write() as session:
            web_processes.close(session, self._name)

    def stamp(self, request: object, last_byte_at: datetime) -> datetime:
        """Give a request its time of arrival. Until `release`, later deadlines wait for it.

        The time is never before one that this process has already reported as done.
        """
        stamp = self._pending[request] = max(last_byte_at, self._done_before)
        return stamp

    def release(self, request: object) -> None:
        self._pending.pop(request, None)

    async def report(self, is_stopping: Callable[[], bool]) -> None:
        """Report once a second, until the process stops taking requests."""
        loop, thread = asyncio.get_running_loop(), ThreadPoolExecutor(1)
        written_at = now()
        while True:
            looked_at = now()
            # However busy the loop is, in so many turns it reads what the kernel held by then.
            for _ in range(10):
                await asyncio.sleep(0.05)
            if is_stopping():
                return
            self._done_before = min([looked_at, *self._pending.values()])
            self._was_away |= now() - written_at > _FROZEN
            try:
                await loop.run_in_executor(thread, self._write)
            except UNAVAILABLE:
                self._was_away = True
            except Exception:
                log.exception("The site could not report its arrivals, and tries again.")
            written_at = now()
            await asyncio.sleep(0.5)

    def _write(self, is_first: bool = False) -> None:
        moment = now()  # not after a wait for the lock, during which uploads are still taken
        with self._database.write() as session:
            last_up = web_processes.up_until(session)
            if self._was_away and (down_at := web_processes.end_downtime(session, moment)):
                make_up_for_downtime(session, down_at, now())
            elif is_first and last_up:
                # No start has passed that moment, so what the port took since can keep its time.
                self._done_before = last_up
            web_processes.report(session, self._name, self._done_before)
            web_processes.note_uptime(session, moment)
        self._was_away = False
