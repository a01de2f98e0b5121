"""Passes Uvicorn's requests to Flask. A request that waits, or a slow client, holds no thread.

Ready-made adapters give a request its thread before its body has come. Its time of arrival would
then depend on how busy the threads are.
"""

import asyncio
import sys
import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from flask import Flask
from werkzeug.exceptions import HTTPException
from werkzeug.wsgi import ClosingIterator

from raurau_platform.core.settings import Settings
from raurau_platform.web.handling.arrival import ARRIVED_AT, RELEASE
from raurau_platform.web.handling.request_times import RECEIVED
from raurau_platform.web.handling.waiting import AGAIN_AFTER
from raurau_platform.web.server.arrivals import Arrivals

Environ = dict[str, Any]
# The start of a response, its first piece, and the rest.
Answer = tuple[dict[str, Any], bytes, ClosingIterator]

# Each kind of request has its own threads, so that pages never wait for a lock or an archive.
# Their number also bounds the memory: hashing a password takes 32 MB, and an upload its size.
_THREADS = {"read": 4, "write": 2, "upload": 2, "download": 2, "archive": 1, "editor": 2}
_PIECE = 128 * 1024
# How long a request waits for work in the background. A server that is stopping waits longer.
_PATIENCE_SECONDS = 4


class Gateway:
    def __init__(self, app: Flask, arrivals: Arrivals, settings: Settings) -> None:
        self._app, self._arrivals = app, arrivals
        self._routes = app.url_map.bind("")
        self._pools = {kind: ThreadPoolExecutor(count, kind) for kind, count in _THREADS.items()}
        # A body that is somewhat too large is taken, or a browser would not show the refusal.
        self._largest_body = 4 * settings.upload_limits.sent

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        environ, connection = _environ(scope), scope["state"]["connection"]
        with SpooledTemporaryFile(_PIECE) as body:
            if not await self._receive(receive, environ, body):
                return
            environ[RECEIVED] = time.monotonic()
            if scope["method"] not in ("GET", "HEAD"):
                environ[ARRIVED_AT] = self._arrivals.stamp(body, connection.last_byte_at())
            loop = asyncio.get_running_loop()
            environ[RELEASE] = partial(loop.call_soon_threadsafe, self._arrivals.release, body)
            connection.is_served = True
            try:
                start, piece, rest = await self._answer(environ)
            finally:
                self._arrivals.release(body)
                connection.is_served, connection.active_at = False, time.monotonic()
        try:
            await send(start)
            while len(piece) >= _PIECE and not connection.transport.is_closing():
                await send({"type": "http.response.body", "body": piece, "more_body": True})
                piece = await asyncio.to_thread(_next_piece, rest)
            if not connection.transport.is_closing():
                await send({"type": "http.response.body", "body": piece})
            else:
                await receive()  # the disconnection, without which Uvicorn logs an error
        finally:
            rest.close()

    async def _answer(self, environ: Environ) -> Answer:
        """Have a thread answer the request, and again if what it waits for is ready in time."""
        loop, pool = asyncio.get_running_loop(), self._pools[self._kind(environ)]
        awaited: list[Future[Any]] = []
        environ[AGAIN_AFTER] = awaited.append
        answer = await loop.run_in_executor(pool, self._respond, environ.copy())
        if not (awaited and await _ends_in_time(awaited[0])):
            return answer
        answer[2].close()
        environ[RECEIVED] = time.monotonic()
        return await loop.run_in_executor(pool, self._respond, environ)

    async def _receive(self, receive: Any, environ: Environ, body: IO[bytes]) -> bool:
        """Read a request's body, or only the length of a huge one. False if the client left."""
        declared, more = int(environ.get("CONTENT_LENGTH", 0)), True
        while more and max(declared, body.tell()) <= self._largest_body:
            message = await receive()
            if message["type"] == "http.disconnect":
                return False
            body.write(message["body"])
            more = message["more_body"]
        environ.update({"CONTENT_LENGTH": str(max(declared, body.tell())), "wsgi.input": body})
        body.seek(0)
        return True

    def _kind(self, environ: Environ) -> str:
        method, usual = environ["REQUEST_METHOD"], "read"
        if method not in ("GET", "HEAD"):
            is_upload = environ.get("CONTENT_TYPE", "").lower().startswith("multipart/")
            usual = "upload" if is_upload else "write"
        with suppress(HTTPException):
            endpoint, _ = self._routes.match(environ["PATH_INFO"], method)
            return getattr(self._app.view_functions[endpoint], "threads", usual)
        return usual

    def _respond(self, environ: Environ) -> Answer:
        start: dict[str, Any] = {"type": "http.response.start"}

        def start_response(status: str, headers: list[tuple[str, str]], error: Any = None) -> Any:
            start["status"] = int(status[:3])
            start["headers"] = [
                (name.encode(), value.strip().encode("latin-1"))
                for name, value in headers
                if name != "Date"  # Uvicorn adds its own
            ]

        rest = ClosingIterator(self._app(environ, start_response))
        return start, _next_piece(rest), rest


async def _ends_in_time(future: Future[Any]) -> bool:
    loop, has_ended = asyncio.get_running_loop(), asyncio.Event()
    future.add_done_callback(lambda _: loop.call_soon_threadsafe(has_ended.set))
    with suppress(TimeoutError):
        await asyncio.wait_for(has_ended.wait(), _PATIENCE_SECONDS)
    return has_ended.is_set()


def _next_piece(chunks: Iterator[bytes]) -> bytes:
    """Join chunks into a piece to send. Only the last piece is shorter than `_PIECE`."""
    piece = bytearray()
    for chunk in chunks:
        piece += chunk
        if len(piece) >= _PIECE:
            break
    return bytes(piece)


def _environ(scope: Any) -> Environ:
    environ = {
        "REQUEST_METHOD": scope["method"],
        "SCRIPT_NAME": "",
        "PATH_INFO": scope["path"].encode().decode("latin-1"),
        "QUERY_STRING": scope["query_string"].decode("latin-1"),
        "SERVER_NAME": scope["server"][0],
        "SERVER_PORT": str(scope["server"][1]),
        "SERVER_PROTOCOL": f"HTTP/{scope['http_version']}",
        "REMOTE_ADDR": scope["client"][0] if scope["client"] else "",
        "wsgi.version": (1, 0),
        "wsgi.url_scheme": "http",
        "wsgi.errors": sys.stderr,
        "wsgi.multithread": True,
        "wsgi.multiprocess": True,
        "wsgi.run_once": False,
    }
    for name, value in scope["headers"]:
        # X_Forwarded_For would pass for the header that a proxy sets. The body is whole by then.
        if b"_" in name or name == b"transfer-encoding":
            continue
        key, text = name.decode().upper().replace("-", "_"), value.decode("latin-1")
        key = key if key in ("CONTENT_TYPE", "CONTENT_LENGTH") else f"HTTP_{key}"
        joint = "; " if key == "HTTP_COOKIE" else ", "
        environ[key] = environ[key] + joint + text if key in environ else text
    return environ
