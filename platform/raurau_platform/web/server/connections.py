"""Browsers' connections: when each last received something, and which to drop."""

import asyncio
import resource
import socket
import struct
import time
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

import uvicorn
from uvicorn.protocols.http.h11_impl import H11Protocol

from raurau_platform.storage.columns import now

# Longer than Caddy and nginx keep theirs, so that a proxy never meets a closing connection.
IDLE_SECONDS = 130
_MOST_FILES = 16_384
# The field tcpi_last_data_recv of Linux's struct tcp_info, in milliseconds.
_SINCE_LAST_DATA = struct.Struct("52xI")


class BrowserConnection(H11Protocol):
    """A request finds its own in `scope["state"]["connection"]`."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        self.app_state = {"connection": self}
        self.is_served, self.active_at = False, time.monotonic()
        super().connection_made(transport)
        # The rest of the files are for the database, uploads and downloads.
        if len(self.connections) > resource.getrlimit(resource.RLIMIT_NOFILE)[0] * 3 // 4:
            min(_unserved(self.connections), key=lambda each: each.active_at).drop()

    def data_received(self, data: bytes) -> None:
        self.active_at = time.monotonic()
        super().data_received(data)

    def resume_writing(self) -> None:
        self.active_at = time.monotonic()
        super().resume_writing()

    def last_byte_at(self) -> datetime:
        """By the kernel's clock, which runs on while this process is too busy to read."""
        with suppress(OSError, AttributeError):  # it is closed, or this is not Linux
            own = self.transport.get_extra_info("socket")
            info = own.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, _SINCE_LAST_DATA.size)
            return now() - timedelta(milliseconds=_SINCE_LAST_DATA.unpack(info)[0])
        return now()

    def drop(self) -> None:
        self.connections.discard(self)
        self.transport.abort()


def allow_many_files() -> None:
    """Each connection is an open file, and the usual soft limit is 1,024."""
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    soft = _MOST_FILES if hard == resource.RLIM_INFINITY else min(hard, _MOST_FILES)
    resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))


async def drop_silent(server: uvicorn.Server) -> None:
    """Uvicorn times only the pause between requests, not one that is half sent or never read."""
    while True:
        await asyncio.sleep(10)
        for connection in _unserved(server.server_state.connections):
            if time.monotonic() - connection.active_at > IDLE_SECONDS:
                connection.drop()


def _unserved(connections: set[Any]) -> list[BrowserConnection]:
    return [connection for connection in connections if not connection.is_served]
