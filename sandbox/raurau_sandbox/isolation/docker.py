"""The `docker` sandbox: one container for each seat, on Docker or Podman."""

import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from docker.errors import APIError, ImageNotFound
from docker.types import LogConfig

from raurau_sandbox.isolation.base import (
    ENVIRONMENT,
    MOST_OPEN_FILES,
    MOST_THREADS,
    PYTHON_FLAGS,
    Process,
    Sandbox,
    SandboxOptions,
    runner_flags,
)
from raurau_sandbox.isolation.container import Container
from raurau_sandbox.isolation.engine import (
    as_outage,
    connect,
    cure,
    is_podman,
    require_podman_runtime,
)
from raurau_sandbox.isolation.errors import Outage, SandboxUnavailable
from raurau_sandbox.isolation.image import BotImage
from raurau_sandbox.uploads.bundle import MB, Bundle

ARENA_LABEL = "raurau.arena"
_NOBODY = 65534
# A container that has not started this many seconds after it was made never will.
_ABANDONED_AFTER = 120
# It answers, and then stays until its cgroup has been looked for.
_TRIAL = ("-c", "input(); print(); input()")
_TRIAL_SECONDS = 60


class DockerSandbox(Sandbox):
    name = "docker"
    arguments = ("/opt/contained.py", str(MOST_OPEN_FILES))

    def __init__(self, options: SandboxOptions) -> None:
        super().__init__(options)
        self._client = connect()
        self.api: Any = self._client.api
        self.image = BotImage(self._client, options.base_image)
        self.has_cpu_clock = self._is_podman = False
        info = {}
        try:
            with as_outage():
                self._is_podman = is_podman(self._client)
                if self._is_podman and options.runtime:
                    require_podman_runtime(self._client, options.runtime)
            self.has_cpu_clock = self._try_a_container()
        except Outage as error:
            with suppress(Outage), as_outage():
                info = self.api.info()
            self.close()
            engine = "Podman" if self._is_podman else "Docker"
            raise SandboxUnavailable(
                f"{engine} answers, but {error}. {cure(info, options.base_image)}"
            ) from error
        clock = "CPU time"
        if not self.has_cpu_clock:
            clock = f"wall time, since no container's cgroup is under {options.cgroup_root}"
        container = "Podman container" if self._is_podman else "container"
        self.description = f"docker: a {container} for each bot; the clock is {clock}"

    def _try_a_container(self) -> bool:
        """Return whether its CPU time can be read. An engine may start one that dies at once."""
        trial = self._container(MB, _TRIAL)
        try:
            trial.start()
            trial.wait_started()
            with as_outage():
                _wait_for_answer(trial)
            return trial.counter is not None
        finally:
            trial.stop()
            trial.wait_stopped()

    def process(self, bundle: Bundle) -> Process:
        # A file takes whole pages, which are 64 KB on some machines.
        room = MB + sum(len(data) + 65536 for data in bundle.files.values())
        return self._container(room, [*self.arguments, *runner_flags(bundle)])

    def _container(self, room: int, arguments: Sequence[str]) -> Container:
        create = partial(self.create, room, arguments)
        return Container(self.api, self.options, create, needs_counter=self.has_cpu_clock)

    def sweep(self) -> None:
        """A container that has started ends with its worker, and the engine then removes it."""
        filters = {"label": f"{ARENA_LABEL}={self.options.arena}"}
        with as_outage():
            for found in self.api.containers(all=True, filters=filters):
                if _is_left_over(found):
                    with suppress(APIError):  # someone else is removing it
                        self.api.remove_container(found["Id"])

    def close(self) -> None:
        self._client.close()

    def create(self, room: int, arguments: Sequence[str] = ()) -> str:
        """Make a container with `room` bytes for the bot's files, and return its id."""
        memory = self.options.memory_mb * MB + room
        limits = self.api.create_host_config(
            network_mode="none",
            ipc_mode="none",  # no /dev/shm to write to
            read_only=True,
            tmpfs=self._mounts(room),
            cap_drop=["ALL"],
            security_opt=["no-new-privileges"],
            mem_limit=memory,
            memswap_limit=memory,
            nano_cpus=10**9,
            pids_limit=MOST_THREADS,
            log_config=LogConfig(type="none"),
            runtime=self.options.runtime,
            auto_remove=True,
        )
        settings = self.api.create_container_config(
            self.image.tag,
            [*PYTHON_FLAGS, *arguments],
            entrypoint=["python"],
            user=f"{_NOBODY}:{_NOBODY}",
            working_dir=Container.folder,
            environment=ENVIRONMENT,
            labels={ARENA_LABEL: self.options.arena},
            stdin_open=True,  # and, since we attach, closed for good when we go
            network_disabled=True,
            host_config=limits,
        )
        # Twice, since the tag is gone for a moment when another worker's build replaces it.
        for _ in range(2):
            with suppress(ImageNotFound):
                return str(self.api.create_container_from_config(settings)["Id"])
            self.image.ensure()
        return str(self.api.create_container_from_config(settings)["Id"])

    def _mounts(self, room: int) -> dict[str, str]:
        own = f"size={room},mode=0755,noexec"
        if not self._is_podman:
            return {Container.folder: f"{own},nr_inodes=65536,uid={_NOBODY}"}
        return {
            # U gives it to the container's user. Inodes count against the limit on memory.
            Container.folder: f"{own},U",
            # Left to itself, Podman lets a read-only container write to these.
            "/tmp": "ro,notmpcopyup",
            "/var/tmp": "ro,notmpcopyup",
            "/run": "size=64k,mode=0755,notmpcopyup",
        }


def _wait_for_answer(trial: Container) -> None:
    trial.input.settimeout(_TRIAL_SECONDS)
    with suppress(OSError):  # it has gone, and its output will say why
        trial.input.sendall(b"\n")
    said = b""
    with suppress(ConnectionError):
        while received := trial.receive(trial.input):
            if received[0]:
                return
            said += received[1]
    last_line = said.decode(errors="replace").strip().rpartition("\n")[2]
    raise Outage(f"a container ended at once: {last_line or 'it gave no reason'}")


def _is_left_over(container: dict[str, Any]) -> bool:
    if container["State"] in ("created", "initialized"):
        return bool(container["Created"] < time.time() - _ABANDONED_AFTER)
    return container["State"] in ("exited", "stopped", "dead")
