"""The site behind waitress."""

import socket
from dataclasses import replace

from waitress.server import create_server

from raurau_platform.core.errors import Refused
from raurau_platform.core.settings import Settings
from raurau_platform.storage.database import Database
from raurau_platform.web.app import create_app


def listen(settings: Settings) -> tuple[socket.socket, Settings]:
    """The bound socket, and the settings with the port that it got."""
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, settings.port), family=family)
    except OSError as error:
        raise Refused(
            f"Cannot listen on {settings.host}, port {settings.port}: {error.strerror}. "
            "Choose others with --host and --port."
        ) from None
    return listener, replace(settings, port=listener.getsockname()[1])


def run_site(settings: Settings, listener: socket.socket) -> None:
    """Serve until SystemExit."""
    server = create_server(
        create_app(settings, Database.of(settings)),
        sockets=[listener],
        threads=8,
        connection_limit=500,
        asyncore_use_poll=True,
        ident="raurau",
        # Waitress takes a body in whole before Flask can refuse it with a proper message.
        max_request_body_size=4 * settings.upload_limits.sent,
        clear_untrusted_proxy_headers=not settings.proxies,
    )
    server.run()
