"""Pages that a command writes for the author's browser: where they go, and opening them."""

import os
import shutil
import sys
import tempfile
import time
import webbrowser
from contextlib import suppress
from pathlib import Path

from raurau_platform.workbench.terminal import notice

_PREFIX = "raurau-viewer-"
_KEPT_SECONDS = 7 * 24 * 3600


def new_pages_folder() -> Path:
    """Make a folder for pages, and delete those older than a week, since nothing else does."""
    parent = _visible_to_browsers()
    for old in parent.glob(f"{_PREFIX}????????"):
        with suppress(OSError):
            if old.stat().st_mtime < time.time() - _KEPT_SECONDS:
                shutil.rmtree(old)
    return Path(tempfile.mkdtemp(prefix=_PREFIX, dir=parent))


def _visible_to_browsers() -> Path:
    """Where to put pages. Ubuntu's browsers are Snaps, and cannot see /tmp or hidden folders."""
    if sys.platform == "linux" and shutil.which("snap") and os.access(Path.home(), os.W_OK):
        (folder := Path.home() / "raurau-pages").mkdir(exist_ok=True)
        return folder
    return Path(tempfile.gettempdir())


def open_in_browser(address: str) -> None:
    if sys.platform == "win32" and address.startswith("file:"):
        from urllib.request import url2pathname  # slow to import

        # Windows would read the %-escapes of a name such as Jürgen in its old code page.
        address = url2pathname(address.removeprefix("file:"))
    if not webbrowser.open(address):
        notice("No browser was found. Open the address yourself.")
