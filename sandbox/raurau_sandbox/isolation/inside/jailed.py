"""Starts bots in the jail. Every restriction is permanent, and set before a bot's code runs."""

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

from raurau.runtime.forking import fork_for_each_bot
from raurau.runtime.runner import serve

PR_SET_PDEATHSIG, PR_SET_SECCOMP, SECCOMP_MODE_FILTER = 1, 22, 2
CLONE_NEWUSER = 0x10000000
CAPABILITY_VERSION, CAP_DAC_READ_SEARCH = 0x20080522, 1 << 2

libc = ctypes.CDLL(None, use_errno=True)


def call(function: str, *arguments: object) -> None:
    if libc[function](*arguments):
        raise OSError(ctypes.get_errno(), f"{function}: {os.strerror(ctypes.get_errno())}")


def confine(settings: dict[str, Any], server: int) -> None:
    limits = {
        resource.RLIMIT_NPROC: separate_thread_count() + settings["threads"],
        resource.RLIMIT_AS: settings["memory"],
        resource.RLIMIT_NOFILE: settings["open_files"],
        resource.RLIMIT_FSIZE: 0,
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_MEMLOCK: 0,
    }
    drop_capabilities()
    # Die with the fork server. This comes after the change of user, which would clear it.
    call("prctl", PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    if os.getppid() != server:
        raise SystemExit("the fork server has ended")
    for kind, limit in limits.items():
        with suppress(ValueError):  # it is lower already
            resource.setrlimit(kind, (limit, limit))
    restrict_files(settings["readable"], settings["listable"])
    restrict_calls(bytes.fromhex(settings["filter"]))


def separate_thread_count() -> int:
    """Get a thread count of our own if possible. Return how many other threads still share it.

    The kernel counts threads by real user, and does not limit root's at all.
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
    """Drop all capabilities but that to enter others' folders, where Python may be installed.

    Landlock still decides what can be read.
    """
    header = ctypes.create_string_buffer(struct.pack("Ii", CAPABILITY_VERSION, 0))
    sets = (ctypes.c_uint32 * 6)()
    call("capget", header, sets)
    kept = sets[0] & CAP_DAC_READ_SEARCH
    call("capset", header, (ctypes.c_uint32 * 6)(kept, kept))


def restrict_files(readable: list[str], listable: list[str]) -> None:
    ctypes.set_errno(0)  # the library would mistake a stale errno, as from `unshare`, for its own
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
    jail, server = json.loads(sys.argv.pop(1)), os.getpid()
    fork_for_each_bot()
    serve(lambda: confine(jail, server))
