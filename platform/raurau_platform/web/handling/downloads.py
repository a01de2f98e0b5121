"""Responses that a browser saves as a file."""

from collections.abc import Callable
from functools import partial
from hashlib import sha1
from tempfile import SpooledTemporaryFile
from typing import IO, Any, TypeVar

from flask import Response, abort, request, send_file

from raurau_platform.web.caching.files import cached_file

View = TypeVar("View", bound=Callable[..., Any])

_SMALL_BYTES = 256 * 1024


def download(data: bytes, filename: str, media_type: str) -> Response:
    """Send bytes as a file. Large ones go through the disk, so slow readers hold no memory."""
    file = SpooledTemporaryFile(_SMALL_BYTES)  # noqa: SIM115  (the response closes it)
    file.write(data)
    file.seek(0)
    response = send_file(file, media_type, True, filename, conditional=False)
    response.content_length = len(data)
    response.set_etag(sha1(data, usedforsecurity=False).hexdigest())
    response.make_conditional(request, accept_ranges=True, complete_length=len(data))
    return response


def heavy(view: View) -> View:
    """Mark a route that can take a second. It runs in its own threads, so no page waits."""
    view.threads = "download"  # type: ignore[attr-defined]
    return view


def very_heavy(view: View) -> View:
    """Mark a route that can take a minute, so that not even other downloads wait for it."""
    view.threads = "archive"  # type: ignore[attr-defined]
    return view


def cached_download(
    filename: str,
    media_type: str,
    version: Callable[[], object],
    write: Callable[[IO[bytes]], object],
) -> Response:
    """Stream a file from the cache on the disk. The arguments are those of `cached_file`."""
    send = partial(send_file, mimetype=media_type, as_attachment=True, download_name=filename)
    try:
        return cached_file(filename, version, write, send)
    except OSError as error:
        abort(503, f"The arena cannot write this file to its disk: {error.strerror}.")
