"""The cache folder and the file locks that the site's processes on one machine share."""

import fcntl
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path

from flask import current_app

from raurau_platform.core.errors import Refused
from raurau_platform.core.settings import Settings
from raurau_platform.policy.models import Arena


def cache_path(settings: Settings, arena: Arena) -> Path:
    if not settings.database_url:
        return settings.data.resolve() / "cache"
    name = sha256(f"cache {os.getuid()} {arena.secret_key}".encode()).hexdigest()[:16]
    return Path(tempfile.gettempdir(), f"raurau-cache-{name}")


def private_folder(path: Path) -> Path:
    """Make sure that the folder exists and is this user's. It may be deleted at any time."""
    path.mkdir(mode=0o700, exist_ok=True)
    if path.lstat().st_uid != os.getuid():
        raise Refused(f"The site's cache, {path}, belongs to another user. Delete it.")
    return path


def cache_folder() -> Path:
    return private_folder(current_app.extensions["cache_path"])


@contextmanager
def file_lock(work: str) -> Iterator[None]:
    """Let one thread on this machine do `work` at a time. A killed process frees its lock."""
    with (cache_folder() / f"{work}.lock").open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield
