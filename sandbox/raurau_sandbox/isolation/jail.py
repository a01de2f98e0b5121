"""The `jail` sandbox: a child process under Landlock, seccomp and resource limits."""

import ctypes
import json
import os
import signal
import sys
import sysconfig
from pathlib import Path

from raurau.runtime.loader import PACKAGES
from raurau_sandbox.isolation.base import (
    INSIDE,
    MAX_OPEN_FILES,
    MAX_THREADS,
    Process,
    SandboxOptions,
    runner_flags,
)
from raurau_sandbox.isolation.child import Child, ChildSandbox, installed_folders, package_folder
from raurau_sandbox.isolation.errors import Fault, Outage, SandboxUnavailable
from raurau_sandbox.uploads.bundle import MB, Bundle


class Jail(ChildSandbox):
    name = "jail"
    description = "jail: Landlock, seccomp and resource limits; the clock is CPU time"

    def __init__(self, options: SandboxOptions) -> None:
        _check_landlock()
        super().__init__(options, [*PACKAGES, "landlock"])
        settings = {
            "readable": list(map(str, _readable_paths())),
            "listable": [str(path.parent) for path in installed_folders(PACKAGES)] + [str(_STDLIB)],
            "filter": _compile_filter().hex(),
            "memory": options.memory_mb * MB,
            "threads": MAX_THREADS,
            "open_files": MAX_OPEN_FILES,
        }
        self.arguments = [str(INSIDE / "jailed.py"), json.dumps(settings)]

    def process(self, bundle: Bundle) -> Process:
        return _JailedProcess(self, [*self.arguments, *runner_flags(bundle)])


class _JailedProcess(Child):
    """A bot's process in the jail. It cannot send signals, so a kill or a stop is an outage."""

    def _fault_of_exit(self, status: int) -> Fault:
        if -status in (signal.SIGKILL, signal.SIGTERM):
            raise Outage("a bot's process was killed from outside, perhaps for lack of memory")
        return super()._fault_of_exit(status)

    def check_healthy(self) -> None:
        if Path(f"/proc/{self.pid}/stat").read_bytes().rpartition(b") ")[2].startswith(b"T"):
            raise Outage("a bot's process was stopped from outside")


def _check_landlock() -> None:
    if sys.platform != "linux":
        raise SandboxUnavailable("The jail needs Linux. Install and start Docker instead.")
    import landlock

    ctypes.set_errno(0)  # the library would mistake a stale errno for its own
    try:
        landlock.landlock_abi_version()
    except (OSError, ValueError) as error:
        raise SandboxUnavailable(
            "The jail needs Landlock, which this kernel lacks or has switched off. "
            "Use Linux 5.13 or later with `landlock` in its `lsm=` boot option, or use Docker."
        ) from error


def _compile_filter() -> bytes:
    try:
        from raurau_sandbox.isolation.syscalls import compile_filter
    except (RuntimeError, OSError) as error:
        raise SandboxUnavailable(
            f"The jail needs libseccomp ({error}). Install the package libseccomp2, or use Docker."
        ) from error
    return compile_filter()


_STDLIB = Path(os.__file__).parent


def _readable_paths() -> list[Path]:
    """What a bot may read: Python's standard library, the packages for bots, and C libraries."""
    numpy = package_folder("numpy")
    mapped = Path("/proc/self/maps").read_text().split()
    libc = [Path(path) for path in mapped if Path(path).name.startswith(("libc.", "ld-"))]
    paths = {
        *(path for path in _STDLIB.iterdir() if not path.name.endswith("-packages")),
        Path(sysconfig.get_config_var("DESTSHARED") or _STDLIB / "lib-dynload"),
        *installed_folders(PACKAGES),
        numpy.with_name("numpy.libs"),
        *(path.parent for path in libc),
        *Path(sys.base_prefix, "lib").glob("*.so*"),
        Path("/etc/ld.so.cache"),
        Path("/dev/urandom"),
    }
    return sorted(path for path in paths if path.exists())
