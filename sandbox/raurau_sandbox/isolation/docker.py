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
    MAX_OPEN_FILES,
    MAX_THREADS,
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
# The trial container answers one line, and then waits while we look for its cgroup.
_TRIAL = ("-c", "input(); print(); input()")
_TRIAL_SECONDS = 60
# Room for the files of most Python bots. Larger ones get a container that is made for them.
_SPARE_ROOM = 2 * MB


class DockerSandbox(Sandbox):
    name = "docker"
    arguments = ("/opt/contained.py", str(MAX_OPEN_FILES))

    def __init__(self, options: SandboxOptions) -> None:
        super().__init__(options)
        self._client = connect()
        self.api: Any = self._client.api
        self.image = BotImage(self._client, options.base_image)
        self.reads_cgroups = self._is_podman = False
        self._spares: list[Container] = []
        self._used_spares: list[Container] = []
        info = {}
        try:
            with as_outage():
                self._is_podman = is_podman(self._client)
                if self._is_podman and options.runtime:
                    require_podman_runtime(self._client, options.runtime)
            self.reads_cgroups = self._try_a_container()
        except Outage as error:
            with suppress(Outage), as_outage():
                info = self.api.info()
            self.close()
            engine = "Podman" if self._is_podman else "Docker"
            raise SandboxUnavailable(
                f"{engine} answers, but {error}", cure(info, options.base_image)
            ) from error
        clock = "CPU time"
        if not self.reads_cgroups:
            clock = f"CPU time, from the engine, since {options.cgroup_root} shows no container"
        container = "Podman container" if self._is_podman else "container"
        self.description = f"docker: a {container} for each bot; the clock is {clock}"

    def _try_a_container(self) -> bool:
        """Check that a container starts and stays up. Return whether its cgroup can be read."""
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
        if room <= _SPARE_ROOM and not bundle.is_module:
            with suppress(IndexError):
                self._used_spares.append(spare := self._spares.pop(0))
                return spare
        return self._container(room, [*self.arguments, *runner_flags(bundle)])

    def keep_ready(self, count: int) -> None:
        """Call this between jobs. A spare is used once, like any other container."""
        for spare in [each for n, each in enumerate(self._spares) if n >= count or each.has_failed]:
            self._spares.remove(spare)
            self._used_spares.append(spare)
            spare.stop()
        while len(self._used_spares) > count:  # so that removals cannot pile up
            self._used_spares.pop(0).wait_removed()
        while len(self._spares) < count:
            self._spares.append(spare := self._container(_SPARE_ROOM, self.arguments))
            spare.is_spare = True
            spare.start()

    def _container(self, room: int, arguments: Sequence[str]) -> Container:
        create = partial(self.create, room, arguments)
        return Container(self.api, self.options, create, needs_counter=self.reads_cgroups)

    def sweep(self) -> None:
        """Remove stopped and abandoned containers. Running ones end with their worker."""
        filters = {"label": f"{ARENA_LABEL}={self.options.arena}"}
        with as_outage():
            for found in self.api.containers(all=True, filters=filters):
                if _is_left_over(found):
                    with suppress(APIError):  # someone else is removing it
                        self.api.remove_container(found["Id"])

    def close(self) -> None:
        self.keep_ready(0)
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
            oom_score_adj=500,  # a host that is out of memory should kill a bot, not the database
            nano_cpus=10**9,
            pids_limit=MAX_THREADS,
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
    with suppress(OSError):  # it has ended, and its output will say why
        trial.input.sendall(b"\n")
    log = b""
    with suppress(ConnectionError):
        while received := trial.receive(trial.input):
            if received[0]:
                return
            log += received[1]
    last_line = log.decode(errors="replace").strip().rpartition("\n")[2]
    raise Outage(f"a container ended at once: {last_line or 'it gave no reason'}")


def _is_left_over(container: dict[str, Any]) -> bool:
    if container["State"] in ("created", "initialized"):
        return bool(container["Created"] < time.time() - _ABANDONED_AFTER)
    return container["State"] in ("exited", "stopped", "dead")
