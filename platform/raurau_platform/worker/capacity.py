"""How many slots a machine can take."""

import psutil

from raurau_platform.core.cores import all_cores
from raurau_platform.core.settings import Settings
from raurau_sandbox import MB

# A slot's own process, and the largest table of the default ladders.
_REFEREE_MB = 150


_SEATS = 4


# For the system, the site and the slot that checks uploads.
_RESERVE_MB = 1024

# Each takes about 100 MB, and up to a dozen of PostgreSQL's connections.
_MOST_SITES = 4


def slots_to_start(settings: Settings) -> int:
    cores, memory_mb = all_cores(), psutil.virtual_memory().total // MB
    return settings.slots or slots_that_fit(cores, memory_mb, settings.bot_memory_mb)


def sites_to_start(settings: Settings) -> int:
    return settings.web_processes or min(all_cores(), _MOST_SITES)


def slots_that_fit(cores: int, memory_mb: int, bot_memory_mb: int) -> int:
    """One a core, as one bot of a match thinks at a time, if every seat can fill its memory."""
    by_memory = (memory_mb - _RESERVE_MB) // (_REFEREE_MB + _SEATS * bot_memory_mb)
    return max(min(cores, by_memory), 1)
