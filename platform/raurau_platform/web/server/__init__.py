"""One process of the site: Uvicorn holds the connections, and threads run the application."""

import asyncio
import gc
import socket
import sys
from dataclasses import replace
from pathlib import Path

import uvicorn

from raurau_platform.core.errors import Refused
from raurau_platform.core.settings import Settings
from raurau_platform.storage.database import Database, database_url
from raurau_platform.web.app import create_app
from raurau_platform.web.server.arrivals import Arrivals
from raurau_platform.web.server.connections import (
    IDLE_SECONDS,
    BrowserConnection,
    allow_many_files,
    drop_silent,
)
from raurau_platform.web.server.gateway import Gateway

_BACKLOG = 4096
# An upload that came in time is not thrown away because somebody holds SQLite's lock.
_LOCK_SECONDS = 300
_GRACE_SECONDS = 5


def listen(settings: Settings) -> tuple[socket.socket, Settings]:
    """The bound socket, and the settings with the port that it got."""
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    address = settings.host, settings.port
    try:
        listener = socket.create_server(address, family=family, backlog=_BACKLOG)
    except OSError as error:
        raise Refused(
            f"Cannot listen on {settings.host}, port {settings.port}: {error.strerror}. "
            "Choose others with --host and --port."
        ) from None
    # Connections inherit it. Without it, a response's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener, replace(settings, port=listener.getsockname()[1])


def run_site(settings: Settings, listener: socket.socket, times_folder: Path) -> None:
    """Serve until SystemExit. Several processes can share the listener."""
    allow_many_files()
    # After each system call, the loop and quick requests wait this long behind a slow one.
    sys.setswitchinterval(0.0005)
    database = Database(database_url(settings), lock_seconds=_LOCK_SECONDS)
    app = create_app(settings, database, times_folder)
    gc.freeze()  # or each full collection walks all that is imported, and stalls pages for 0.1 s
    with Arrivals(database) as arrivals:
        config = uvicorn.Config(
            Gateway(app, arrivals, settings),
            http=BrowserConnection,
            ws="none",
            lifespan="off",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            backlog=_BACKLOG,
            timeout_keep_alive=IDLE_SECONDS,
            timeout_graceful_shutdown=_GRACE_SECONDS,
            h11_max_incomplete_event_size=256 * 1024,
        )
        asyncio.run(_serve(uvicorn.Server(config), listener, arrivals))


async def _serve(server: uvicorn.Server, listener: socket.socket, arrivals: Arrivals) -> None:
    reporting = arrivals.report(is_stopping=lambda: server.should_exit)
    chores = [asyncio.create_task(chore) for chore in (reporting, drop_silent(server))]
    await server.serve([listener])
    for chore in chores:
        chore.cancel()
