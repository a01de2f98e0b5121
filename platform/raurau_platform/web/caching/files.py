"""The cache on the disk, for archives, pairings and reviews. A machine's processes share it."""

import time
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import IO, TypeVar

from raurau.files import atomic_write
from raurau_platform.core.distribution import wheel_name
from raurau_platform.web.caching.folder import cache_folder, file_lock
from raurau_platform.web.context import db

Result = TypeVar("Result")

# These hold for each kind of file, by its suffix, so that reviews never push out an archive.
_KEPT_BYTES = 2**30
_KEPT_FILES = 512
_KEPT_SECONDS = 24 * 3600


class CachedFile:
    """The place of one version of a file. The cache keeps one version for each name."""

    def __init__(self, name: str, version: object) -> None:
        self._key, self._suffix = _hash(name), Path(name).suffix
        self.name = str(cache_folder() / self._key)
        # The wheel's name holds the release, since another one may write the file differently.
        self._stem = f"{self._key}-{_hash(wheel_name())}"
        self.path = cache_folder() / f"{self._stem}-{_hash(version)}{self._suffix}"

    def path_or_recent(self, seconds: float) -> Path:
        """Its path, or that of another version which was written in the last seconds."""
        others = () if self.path.exists() else self.path.parent.glob(f"{self._stem}-*")
        recent = (path for path in others if time.time() - path.stat().st_mtime < seconds)
        return next(recent, self.path)

    def write(self, write: Callable[[IO[bytes]], object]) -> None:
        _prune(self._key, self._suffix)
        with atomic_write(self.path) as draft, draft.open("wb") as file:
            write(file)


def cached_file(
    name: str,
    version: Callable[[], object],
    write: Callable[[IO[bytes]], object],
    read: Callable[[Path], Result],
) -> Result:
    """Call `read` with the file of this name and version, after one request has written it.

    All who give the same name get the same file, so check the reader's rights first. This can
    take long: call it only from a route that is marked `heavy` or `very_heavy`.
    """
    with suppress(FileNotFoundError):
        return read(CachedFile(name, version()).path)
    db().rollback()  # hold no connection while waiting, and read the version afresh afterwards
    # Two digits, which bounds the number of lock files.
    with file_lock(f"{_hash(name)[:2]}{Path(name).suffix}"):
        file = CachedFile(name, version())
        if not file.path.exists():
            file.write(write)
        return read(file.path)


def _prune(key: str, suffix: str) -> None:
    """Delete this key's earlier versions, and the oldest files. A download under way goes on."""
    files = []
    for path in cache_folder().iterdir():
        # A hidden file is a draft, which a killed process may have left.
        is_draft = path.name.startswith(".")
        with suppress(FileNotFoundError):  # another process may be pruning too
            status = path.stat()
            is_old = time.time() - status.st_mtime > _KEPT_SECONDS
            if path.name.startswith(key) or (is_old and (is_draft or path.suffix == suffix)):
                path.unlink()
            elif path.suffix == suffix and not is_draft:
                files.append((status.st_mtime, status.st_size, path))
    room = _KEPT_BYTES
    for count, (_, size, path) in enumerate(sorted(files, reverse=True), start=1):
        if (room := room - size) < 0 or count >= _KEPT_FILES:
            path.unlink(missing_ok=True)


def _hash(value: object) -> str:
    return sha256(repr(value).encode()).hexdigest()[:24]
