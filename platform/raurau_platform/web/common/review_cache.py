"""Reviews that have been worked out, shared by the site's processes on one machine."""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any
from zlib import crc32

from raurau_platform.web.common.context import db
from raurau_platform.web.common.machine import cache_folder, in_turn
from raurau_sandbox.master import master_files, why_master_cannot_run

# A review replaces whichever is in its slot, so the cache never needs pruning.
_SLOTS = 512


def reviewed_once(subject: str, key: object, work: Callable[[], Any]) -> Any:
    """The result of `work`, as JSON data. One review of each `subject` runs at a time.

    The caller is a `heavy` route, and has decided that this reader may have it.
    """
    name = f"{subject} {key} {_master_version()}"
    path = cache_folder() / f"{crc32(name.encode()) % _SLOTS}.review"

    def stored() -> Any:
        with suppress(OSError, ValueError):  # as when it is being written
            return json.loads(path.read_bytes()).get(name)

    if (review := stored()) is not None:
        return review
    db().rollback()  # hold no connection during the wait
    with in_turn(f"reviewing-{subject}"):
        if (review := stored()) is None:
            text = json.dumps({name: work()})
            with suppress(OSError):  # a full disk costs only the cache
                path.write_text(text)
            review = json.loads(text)[name]
    return review


@cache
def _master_version() -> int:
    return crc32(b"".join([*master_files().values(), why_master_cannot_run().encode()]))
