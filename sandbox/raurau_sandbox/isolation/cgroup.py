"""A container's CPU time, read from its cgroup. Docker's own stats take up to a second."""

import os
from contextlib import suppress
from pathlib import Path

# Version 1 comes first: beside it, version 2 has no controllers. Then by cgroup driver.
_PLACES = (
    "cpuacct/docker/{id}/cpuacct.usage",
    "cpuacct/system.slice/docker-{id}.scope/cpuacct.usage",
    "docker/{id}/cpu.stat",
    "system.slice/docker-{id}.scope/cpu.stat",
    "user.slice/user-*.slice/user@*.service/*/docker-{id}.scope/cpu.stat",
)


class CpuCounter:
    def __init__(self, path: Path) -> None:
        self._descriptor = os.open(path, os.O_RDONLY)
        self._in_nanoseconds = path.name == "cpuacct.usage"
        self._seconds = 0.0

    @staticmethod
    def find(root: Path, container_id: str) -> "CpuCounter | None":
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
