"""Starts a bot in the jail. Each step is for good, and all come before the bot's first line."""

import ctypes
import json
import os
import resource
import signal
import struct
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from landlock import FSAccess, Ruleset

from raurau.runner import serve

PR_SET_PDEATHSIG, PR_SET_SECCOMP, SECCOMP_MODE_FILTER = 1, 22, 2
CLONE_NEWUSER = 0x10000000
CAPABILITY_VERSION, CAP_DAC_READ_SEARCH = 0x20080522, 1 << 2

libc = ctypes.CDLL(None, use_errno=True)


def call(function: str, *arguments: object) -> None:
    if libc[function](*arguments):
        raise OSError(ctypes.get_errno(), f"{function}: {os.strerror(ctypes.get_errno())}")


def confine(settings: dict[str, Any]) -> None:
    limits = {
        resource.RLIMIT_NPROC: count_threads_apart() + settings["threads"],
        resource.RLIMIT_AS: settings["memory"],
        resource.RLIMIT_NOFILE: settings["open_files"],
        resource.RLIMIT_FSIZE: 0,
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_MEMLOCK: 0,
    }
    drop_capabilities()
    # After the change of user, which would clear it. If the parent is gone already, then nobody
    # will ask for the bot to be loaded.
    call("prctl", PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    for kind, limit in limits.items():
        with suppress(ValueError):  # it is lower already
            resource.setrlimit(kind, (limit, limit))
    restrict_files(settings["readable"], settings["listable"])
    restrict_calls(bytes.fromhex(settings["filter"]))


def count_threads_apart() -> int:
    """Return how many threads of others count against this process's limit, as few as can be.

    The kernel counts threads by real user, and does not count root's at all.
    """
    with suppress(OSError):
        os.setresuid(2**30 + int.from_bytes(os.urandom(3)), -1, -1)
        return 0
    if os.getuid() != 0 and not os.uname().release.startswith("5.13."):
        with suppress(OSError):
            call("unshare", CLONE_NEWUSER)  # since Linux 5.14, it has a count of its own
            return 0
    return int(Path("/proc/loadavg").read_text().split()[3].partition("/")[2])


def drop_capabilities() -> None:
    """Root keeps only its way into others' folders, where Python may be. Landlock still holds."""
    header = ctypes.create_string_buffer(struct.pack("Ii", CAPABILITY_VERSION, 0))
    sets = (ctypes.c_uint32 * 6)()
    call("capget", header, sets)
    kept = sets[0] & CAP_DAC_READ_SEARCH
    call("capset", header, (ctypes.c_uint32 * 6)(kept, kept))


def restrict_files(readable: list[str], listable: list[str]) -> None:
    ctypes.set_errno(0)  # the library takes any that is left, as from `unshare`, for its own
    rules = Ruleset()
    rules.allow(".", *readable, rules=FSAccess.READ_FILE)
    rules.allow(".", *listable, rules=FSAccess.READ_DIR)
    rules.allow(os.devnull, rules=FSAccess.READ_FILE | FSAccess.WRITE_FILE)
    rules.apply()


def restrict_calls(program: bytes) -> None:
    code = ctypes.create_string_buffer(program)
    header = struct.pack("HP", len(program) // 8, ctypes.addressof(code))
    call("prctl", PR_SET_SECCOMP, ctypes.c_ulong(SECCOMP_MODE_FILTER), header)


if __name__ == "__main__":
    jail = json.loads(sys.argv.pop(1))
    serve(lambda: confine(jail))
