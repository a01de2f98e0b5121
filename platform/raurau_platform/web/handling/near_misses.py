"""Redirects from addresses that nearly name a page."""

from contextlib import suppress
from pathlib import PurePosixPath

from flask import current_app, redirect, request, url_for
from werkzeug import Response
from werkzeug.exceptions import HTTPException


def nearby_page(error: HTTPException) -> Response | None:
    """A redirect for a trailing slash, or for a form's address that is opened with GET."""
    if error is not request.routing_exception:
        return None
    if request.path.endswith("/") and (found := _served(request.path.rstrip("/"), request.method)):
        query = request.query_string.decode(errors="replace")
        return redirect(f"{found}?{query}" if query else found, 308)
    if error.code == 405 and request.method == "GET" and not request.path.startswith("/api/"):
        above = (_served(str(parent), "GET") for parent in PurePosixPath(request.path).parents)
        return redirect(next(filter(None, above)), 303)
    return None


def _served(path: str, method: str) -> str | None:
    """The route's own spelling of the path, so that it cannot lead to another site."""
    with suppress(HTTPException):
        endpoint, arguments = current_app.url_map.bind("").match(path, method)
        return url_for(endpoint, **arguments)
    return None
