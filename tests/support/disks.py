"""Real disks that fill up, and devices and pipes of a test's own."""

import os
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import pytest

from support.services import missing

_MINORS = {"null": 3, "full": 7}


@contextmanager
def mounted(place, *source):
    if sys.platform != "linux" or subprocess.run(["mount", *source, place]).returncode:
        missing("mounting needs root on Linux")
    try:
        yield place
    finally:
        subprocess.run(["umount", "--lazy", place], check=True)


@pytest.fixture
def small_disk(tmp_path):
    (tmp_path / "disk").mkdir()
    with mounted(tmp_path / "disk", "-t", "tmpfs", "-o", "size=4m", "tmpfs") as disk:
        yield disk


def fill(disk, leave=0):
    """The file that takes all the room but `leave` bytes."""
    filler = disk / "filler"
    with suppress(OSError):
        filler.write_bytes(bytes(5_000_000))
    os.truncate(filler, filler.stat().st_size - leave)
    return filler


def device(disk, kind):
    """A twin of /dev/null or /dev/full, so that a fault here cannot replace the machine's own."""
    try:
        os.mknod(disk / kind, stat.S_IFCHR | 0o666, os.makedev(1, _MINORS[kind]))
    except PermissionError:
        missing("making a device needs root")
    return disk / kind


@contextmanager
def pipe(path):
    """A FIFO, and the future of all that its one reader gets."""
    if not hasattr(os, "mkfifo"):
        pytest.skip("Windows has no FIFOs")
    os.mkfifo(path)
    spare = path.with_name("spare")
    os.link(path, spare)
    with ThreadPoolExecutor(1) as pool:
        try:
            yield pool.submit(spare.read_bytes)
        finally:
            with suppress(OSError):  # frees a reader that nobody wrote to
                os.close(os.open(spare, os.O_WRONLY | os.O_NONBLOCK))
    spare.unlink()
    assert path.is_fifo()
