"""Cookies, CSRF, request sizes and response headers."""

from typing import Any
from urllib.parse import urlsplit

from flask import Flask, Response, request
from flask.json.provider import DefaultJSONProvider
from flask.sessions import SecureCookieSessionInterface
from flask_wtf import CSRFProtect

from raurau_platform.accounts.sessions import SESSION_LIFETIME
from raurau_platform.core.distribution import VERSION_HEADER, installed_version
from raurau_platform.policy.models import Arena
from raurau_platform.web.context import settings
from raurau_platform.web.security.once import act_once
from raurau_platform.web.security.sessions import load_users
from raurau_sandbox import MB

CONTENT_POLICY = (
    "default-src 'self'; base-uri 'none'; object-src 'none'; "
    "form-action 'self'; frame-ancestors 'none'"
)
_HEADERS = {
    "X-Content-Type-Options": "nosniff",
    # One-time links hold their secret in the path.
    "Referrer-Policy": "same-origin",
}
_FORM_OVERHEAD = 64 * 1024


def secure(app: Flask, arena: Arena) -> CSRFProtect:
    app.config.update(
        SECRET_KEY=arena.secret_key,
        # Cookies ignore the port, so two arenas on one host would overwrite each other's.
        SESSION_COOKIE_NAME=f"raurau-{arena.label[:8]}",
        SESSION_COOKIE_SAMESITE="Lax",
        PERMANENT_SESSION_LIFETIME=SESSION_LIFETIME,
        # Or a poll that ends just after signing out would put the old cookie back.
        SESSION_REFRESH_EACH_REQUEST=False,
        MAX_CONTENT_LENGTH=MB,
        # A token lasts as long as its session, so a page left open over lunch still works.
        WTF_CSRF_TIME_LIMIT=None,
        # The token is the defence. This extra check fails behind a proxy that rewrites Host.
        WTF_CSRF_SSL_STRICT=False,
    )
    app.session_interface = _Sessions()
    app.json = _Json(app)
    app.before_request(_allow_an_upload)
    app.after_request(_add_headers)
    load_users(app)
    csrf = CSRFProtect(app)
    act_once(app)
    return csrf


class _Sessions(SecureCookieSessionInterface):
    def get_cookie_secure(self, app: Flask) -> bool:
        """Mark the cookie Secure only over TLS. On plain HTTP a browser would drop it."""
        public = urlsplit(settings().public_url)
        return request.is_secure or (public.scheme == "https" and public.netloc == request.host)


class _Json(DefaultJSONProvider):
    sort_keys = False

    def loads(self, s: str | bytes, **kwargs: Any) -> Any:
        try:
            return super().loads(s, **kwargs)
        except RecursionError:
            raise ValueError("it is nested too deeply") from None


def _allow_an_upload() -> None:
    if request.mimetype == "multipart/form-data":
        request.max_content_length = settings().upload_limits.sent + _FORM_OVERHEAD


def _add_headers(response: Response) -> Response:
    response.headers.update({**_HEADERS, VERSION_HEADER: installed_version()})
    response.headers.setdefault("Content-Security-Policy", CONTENT_POLICY)
    response.headers.setdefault("Cache-Control", "private, no-cache")
    return response
