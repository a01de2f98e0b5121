"""What the site's processes on one machine share: a folder, and turns at costly work."""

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
    """Made whenever it is needed, since all that it holds may be deleted at any time."""
    path.mkdir(mode=0o700, exist_ok=True)
    if path.lstat().st_uid != os.getuid():
        raise Refused(f"The site's cache, {path}, belongs to another user. Delete it.")
    return path


def cache_folder() -> Path:
    return private_folder(current_app.extensions["cache_path"])


@contextmanager
def in_turn(work: str) -> Iterator[None]:
    """One thread of one process at a time. The turn ends with its process, if that is killed."""
    with (cache_folder() / f"{work}.lock").open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield
