"""Responses that a browser saves as a file."""

import time
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, Any, TypeVar

from flask import Response, abort, send_file

from raurau.files import DRAFTS, drafted
from raurau_platform.web.common.context import db
from raurau_platform.web.common.machine import cache_folder, in_turn

View = TypeVar("View", bound=Callable[..., Any])

_SMALL_BYTES = 256 * 1024
_KEPT_BYTES = 2**30
_KEPT_SECONDS = 24 * 3600
_LONGEST_BUILD_SECONDS = 3600


def download(data: bytes, filename: str, media_type: str) -> Response:
    """A large one waits on the disk, since any number of slow readers may hold one each."""
    file = SpooledTemporaryFile(_SMALL_BYTES)  # noqa: SIM115  (the response closes it)
    file.write(data)
    file.seek(0)
    response = send_file(file, media_type, as_attachment=True, download_name=filename)
    response.content_length = len(data)
    return response


def heavy(view: View) -> View:
    """Mark a route that can take a second. It then runs in threads that no page waits for."""
    view.threads = "download"  # type: ignore[attr-defined]
    return view


def very_heavy(view: View) -> View:
    """Mark a route that can take a minute, so that not even other downloads wait for it."""
    view.threads = "archive"  # type: ignore[attr-defined]
    return view


def built_once(
    filename: str, media_type: str, state: Callable[[], str], write: Callable[[IO[bytes]], object]
) -> Response:
    """A file that is written once for each `state`, and streamed from the disk.

    The caller has decided that this reader may have it. All who get `filename` get the same file.
    """

    kind = Path(filename).suffix  # each has its own turns, so no JSON waits for a zip

    def path_now() -> Path:
        return cache_folder() / f"{_hash(filename)}-{_hash(state())}{kind}"

    def send(path: Path) -> Response:
        return send_file(path, media_type, as_attachment=True, download_name=filename)

    with suppress(FileNotFoundError):
        return send(path_now())
    db().rollback()  # the state may move during the wait
    with in_turn(f"building{kind}"):
        if not (path := path_now()).exists():
            _make_room(path)
            _build(path, write)
        return send(path)


def _build(path: Path, write: Callable[[IO[bytes]], object]) -> None:
    try:
        with drafted(path) as draft, draft.open("wb") as file:
            write(file)
    except OSError as error:
        abort(503, f"The arena cannot write this file to its disk: {error.strerror}.")


def _make_room(new: Path) -> None:
    """Earlier states of the same file go, and so do old files. A download under way goes on."""
    room, same = _KEPT_BYTES, new.name.partition("-")[0]
    for path in sorted(new.parent.glob(f"*-*{new.suffix}"), key=lambda path: -path.stat().st_mtime):
        status = path.stat()
        is_old = time.time() - status.st_mtime > _KEPT_SECONDS
        if is_old or path.name.startswith(same) or (room := room - status.st_size) < 0:
            path.unlink()
    for draft in new.parent.glob(DRAFTS):  # a killed process's, unless another kind is being built
        with suppress(FileNotFoundError):
            if time.time() - draft.stat().st_mtime > _LONGEST_BUILD_SECONDS:
                draft.unlink()


def _hash(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:24]
