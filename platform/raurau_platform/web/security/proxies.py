"""Which requests may name their visitor's address and scheme, in X-Forwarded-For and -Proto."""

from collections.abc import Iterable
from ipaddress import ip_address
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import request
from werkzeug.middleware.proxy_fix import ProxyFix

from raurau_platform.core.settings import Settings

_PEER = "raurau.peer"


def behind_proxies(app: WSGIApplication, settings: Settings) -> WSGIApplication:
    """Believe the proxies that the host has declared, or else one on this machine."""
    if settings.proxies:
        return ProxyFix(app, settings.proxies, x_proto=1)
    proxied = ProxyFix(app, 1, x_proto=1)
    # Docker hides the peer's address. But on a port that is published to this machine alone,
    # every peer is local.
    all_are_local = _is_loopback(settings.published_on)

    def dispatch(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        peer = environ.get("REMOTE_ADDR", "")
        if not (all_are_local or _is_loopback(peer)):
            return app(environ, start_response)
        environ[_PEER] = peer
        # A proxy that sets only X-Real-IP passes on the visitor's own X-Forwarded-For.
        last = environ.get("HTTP_X_FORWARDED_FOR", "").rpartition(",")[2].strip()
        if environ.get("HTTP_X_REAL_IP", last) != last:
            environ.pop("HTTP_X_FORWARDED_FOR", None)
        return proxied(environ, start_response)

    return dispatch


def sure_address() -> str:
    """An address that no header chose, unless the host has vouched for its proxies.

    A plain tunnel on this machine looks like a proxy, but passes on whatever a visitor sends.
    """
    return str(request.environ.get(_PEER) or request.remote_addr)


def _is_loopback(address: str) -> bool:
    try:
        return ip_address(address.strip("[]").removeprefix("::ffff:")).is_loopback
    except ValueError:
        return False
