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
_MAX_OPEN_FILES = 16_384
# The field tcpi_last_data_recv of Linux's struct tcp_info, in milliseconds.
_SINCE_LAST_DATA = struct.Struct("52xI")


class BrowserConnection(H11Protocol):
    """A connection that knows when it was last active. See `scope["state"]["connection"]`."""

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
        """When data last arrived. The kernel knows, even if this process was too busy to read."""
        with suppress(OSError, AttributeError):  # it is closed, or this is not Linux
            own = self.transport.get_extra_info("socket")
            info = own.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, _SINCE_LAST_DATA.size)
            return now() - timedelta(milliseconds=_SINCE_LAST_DATA.unpack(info)[0])
        return now()

    def drop(self) -> None:
        self.connections.discard(self)
        self.transport.abort()


def allow_many_files() -> None:
    """Raise the limit on open files. Each connection is one, and the usual limit is 1,024."""
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    soft = _MAX_OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _MAX_OPEN_FILES)
    resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))


async def drop_silent(server: uvicorn.Server) -> None:
    """Close connections that stall in mid-request. Uvicorn times only the pause between two."""
    while True:
        await asyncio.sleep(10)
        for connection in _unserved(server.server_state.connections):
            if time.monotonic() - connection.active_at > IDLE_SECONDS:
                connection.drop()


def _unserved(connections: set[Any]) -> list[BrowserConnection]:
    return [connection for connection in connections if not connection.is_served]
