"""A container's CPU time, read from its cgroup. Asking the engine takes far longer."""

import os
from contextlib import suppress
from pathlib import Path

_CGROUPS = (
    # With the cgroupfs driver: Docker, Podman.
    "docker/{id}",
    "libpod_parent/libpod-{id}",
    # With the systemd driver: Docker, Podman, and either with no root.
    "system.slice/docker-{id}.scope",
    "machine.slice/libpod-{id}.scope",
    "user.slice/user-*.slice/user@*.service/*/docker-{id}.scope",
    "user.slice/user-*.slice/user@*.service/*/libpod-{id}.scope",
)
# cgroup v1 comes first, because on a host with both, v2 has no controllers.
_PLACES = (
    *(f"cpuacct/{cgroup}/cpuacct.usage" for cgroup in _CGROUPS),
    *(f"{cgroup}/cpu.stat" for cgroup in _CGROUPS),
)


class CpuCounter:
    def __init__(self, path: Path) -> None:
        self._descriptor = os.open(path, os.O_RDONLY)
        self._in_nanoseconds = path.name == "cpuacct.usage"
        self._seconds = 0.0

    @staticmethod
    def find(root: Path, container_id: str) -> "CpuCounter | None":
        """The container's counter, or `None` if its cgroup is in none of the usual places."""
        for place in _PLACES:
            with suppress(OSError):
                for path in root.glob(place.format(id=container_id)):
                    return CpuCounter(path)
        return None

    def seconds(self) -> float:
        with suppress(OSError):  # the cgroup goes with its container
            text = os.pread(self._descriptor, 64, 0)
            # cpu.stat starts with the line "usage_usec N".
            self._seconds = int(text) / 1e9 if self._in_nanoseconds else int(text.split()[1]) / 1e6
        return self._seconds

    def close(self) -> None:
        os.close(self._descriptor)
