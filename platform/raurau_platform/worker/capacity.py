"""How many slots a machine can take."""

import fcntl
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path

import psutil

from raurau_platform.core.cores import all_cores
from raurau_platform.core.settings import Settings
from raurau_sandbox import MB

# A slot's own process.
_REFEREE_MB = 150
# The largest table of the default ladders, and a run of the editor against one's own version.
_MATCH_SEATS, _RUN_SEATS = 4, 2
# For the system, the site and the slot that checks uploads.
_RESERVE_MB = 1024

# Each takes about 100 MB, and up to a dozen of PostgreSQL's connections.
_MAX_WEB_PROCESSES = 4


def slots_to_start(settings: Settings) -> int:
    cores, memory_mb = all_cores(), psutil.virtual_memory().total // MB
    return settings.slots or slots_that_fit(cores, memory_mb, settings.bot_memory_mb)


@contextmanager
def place_on_this_machine(settings: Settings, slot_name: str) -> Iterator[None]:
    """Wait until no other worker of this arena has a slot of this name on this machine.

    Each worker sizes its slots for the whole machine, so together they must not run more. The
    waiting ones take over when a worker ends. Under Compose, the folder is a shared volume.
    """
    folder = Path(tempfile.gettempdir(), f"raurau-slots-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    arena = sha256(str(settings.database_url or settings.data.resolve()).encode()).hexdigest()[:8]
    with (folder / f"{arena}-{slot_name}").open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def web_processes_to_start(settings: Settings) -> int:
    return settings.web_processes or min(all_cores(), _MAX_WEB_PROCESSES)


def slots_that_fit(cores: int, memory_mb: int, bot_memory_mb: int) -> int:
    """One slot for each core, or fewer if memory is short for bots that all fill theirs."""
    # Each slot for matches brings one for runs with it.
    pair_mb = 2 * _REFEREE_MB + (_MATCH_SEATS + _RUN_SEATS) * bot_memory_mb
    by_memory = (memory_mb - _RESERVE_MB) // pair_mb
    return max(min(cores, by_memory), 1)
