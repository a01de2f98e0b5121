"""The `docker` sandbox: one container for each seat."""

import socket
import struct
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import docker
import urllib3
from docker.errors import APIError, DockerException, ImageNotFound, NotFound
from docker.types import LogConfig, Ulimit

from raurau_sandbox.isolation.base import (
    CHUNK,
    ENVIRONMENT,
    MOST_OPEN_FILES,
    MOST_THREADS,
    PYTHON_FLAGS,
    Process,
    Sandbox,
    SandboxOptions,
    bridge,
    exit_fault,
    runner_flags,
)
from raurau_sandbox.isolation.cgroup import CpuCounter
from raurau_sandbox.isolation.errors import Fault, Outage, SandboxUnavailable
from raurau_sandbox.isolation.image import BotImage
from raurau_sandbox.isolation.inside.contained import WORKER_GONE
from raurau_sandbox.uploads.bundle import MB, Bundle

ARENA_LABEL = "raurau.arena"
_NOBODY = 65534
_KILLED = 128 + 9
_FRAME_HEADER = struct.Struct(">BxxxI")
_STDOUT = 1
# A container that has not started this many seconds after it was made never will.
_ABANDONED_AFTER = 120


@contextmanager
def _engine() -> Iterator[None]:
    try:
        yield
    except (DockerException, OSError, urllib3.exceptions.HTTPError) as error:
        raise Outage(f"the Docker engine failed: {error}") from error


class DockerSandbox(Sandbox):
    name = "docker"
    arguments = ("/opt/contained.py",)

    def __init__(self, options: SandboxOptions) -> None:
        super().__init__(options)
        try:
            self._client = docker.from_env(timeout=30, max_pool_size=32)
        except DockerException as error:
            raise SandboxUnavailable(
                "No Docker engine answers. Start Docker, and see that this user may use its "
                "socket or that DOCKER_HOST names it."
            ) from error
        self.api: Any = self._client.api
        self.image = BotImage(self._client, options.base_image)
        self.has_cpu_clock = False
        try:
            self.has_cpu_clock = self._can_read_cpu()
        except Outage as error:
            self.close()
            raise SandboxUnavailable(
                f"Docker answers, but {error}. See that the engine can pull {options.base_image} "
                "and install NumPy and wasmtime, and that it has the runtime, if one is set."
            ) from error
        clock = "CPU time"
        if not self.has_cpu_clock:
            clock = f"wall time, since no container's cgroup is under {options.cgroup_root}"
        self.description = f"docker: a container for each bot; the clock is {clock}"

    def _can_read_cpu(self) -> bool:
        trial = _Container(self, room=MB)
        try:
            trial.start()
            trial.wait_started()
            return trial.counter is not None
        finally:
            trial.stop()
            trial.wait_stopped()

    def process(self, bundle: Bundle) -> Process:
        # A file takes whole pages, which are 64 KB on some machines.
        room = MB + sum(len(data) + 65536 for data in bundle.files.values())
        return _Container(self, room, runner_flags(bundle))

    def sweep(self) -> None:
        """A container that has started ends with its worker, and the engine then removes it."""
        filters = {
            "label": f"{ARENA_LABEL}={self.options.arena}",
            "status": ["created", "exited", "dead"],
        }
        with _engine():
            for found in self.api.containers(all=True, filters=filters):
                if found["State"] != "created" or found["Created"] < time.time() - _ABANDONED_AFTER:
                    with suppress(APIError):  # someone else is removing it
                        self.api.remove_container(found["Id"])

    def close(self) -> None:
        self._client.close()

    def create(self, room: int, flags: Sequence[str] = ()) -> str:
        """Make a container with `room` bytes for the bot's files, and return its id."""
        memory = self.options.memory_mb * MB + room
        limits = self.api.create_host_config(
            network_mode="none",
            ipc_mode="none",  # no /dev/shm to write to
            read_only=True,
            tmpfs={_Container.folder: f"size={room},nr_inodes=65536,uid={_NOBODY},mode=0755"},
            cap_drop=["ALL"],
            security_opt=["no-new-privileges"],
            mem_limit=memory,
            memswap_limit=memory,
            nano_cpus=10**9,
            pids_limit=MOST_THREADS,
            ulimits=[
                Ulimit(name="nofile", soft=MOST_OPEN_FILES, hard=MOST_OPEN_FILES),
                Ulimit(name="core", soft=0, hard=0),
            ],
            log_config=LogConfig(type="none"),
            runtime=self.options.runtime,
            auto_remove=True,
        )
        settings = self.api.create_container_config(
            self.image.tag,
            [*PYTHON_FLAGS, *self.arguments, *flags],
            entrypoint=["python"],
            user=f"{_NOBODY}:{_NOBODY}",
            working_dir=_Container.folder,
            environment=ENVIRONMENT,
            labels={ARENA_LABEL: self.options.arena},
            stdin_open=True,  # and, since we attach, closed for good when we go
            network_disabled=True,
            host_config=limits,
        )
        try:
            return str(self.api.create_container_from_config(settings)["Id"])
        except ImageNotFound:
            self.image.ensure()
            return str(self.api.create_container_from_config(settings)["Id"])


class _Container(Process):
    folder = "/bot"

    def __init__(self, sandbox: DockerSandbox, room: int, flags: Sequence[str] = ()) -> None:
        self._flags = flags
        self._sandbox, self._api, self._room = sandbox, sandbox.api, room
        self._background = ThreadPoolExecutor(max_workers=1)
        self._held = ExitStack()
        self._frames = b""
        self.counter: CpuCounter | None = None

    def start(self) -> None:
        self._started: Future[None] = self._background.submit(self._start)

    def _start(self) -> None:
        with _engine():
            self._id = self._sandbox.create(self._room, self._flags)
            # It runs after the stream is closed. The engine cannot remove a container while it
            # is stuck passing on output that nobody reads.
            self._held.callback(self._remove)
            self._attach()
            self._api.start(self._id)
        self.counter = CpuCounter.find(self._sandbox.options.cgroup_root, self._id)
        if self.counter:
            self._held.callback(self.counter.close)
        elif self._sandbox.has_cpu_clock:
            raise Outage("a container's cgroup is missing: it may have ended at once")

    def _attach(self) -> None:
        streams = {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1}
        stream: Any = self._api.attach_socket(self._id, streams)
        self._held.callback(
            stream._response.close if hasattr(stream, "_response") else stream.close
        )
        link = getattr(stream, "_sock", stream)
        if type(link) is not socket.socket:  # a named pipe, TLS or SSH
            link.settimeout(None)
            link = bridge(link.recv, link.sendall)
        self.input = self._held.enter_context(link)
        self.outputs = [link]

    def _remove(self) -> None:
        # If the engine does not answer, the closed input does the rest.
        with suppress(Outage), _engine():
            try:
                self._api.remove_container(self._id, force=True)
            except APIError:  # it has ended, and the engine is removing it
                self._api.wait(self._id, timeout=10, condition="removed")

    def wait_started(self) -> None:
        self._started.result()

    def receive(self, output: socket.socket) -> tuple[bytes, bytes] | None:
        if not (data := output.recv(CHUNK)):
            return None
        frames, at = self._frames + data, 0
        wire = log = b""
        while len(frames) >= (body := at + _FRAME_HEADER.size):
            stream, size = _FRAME_HEADER.unpack_from(frames, at)
            if len(frames) < body + size:
                break
            at = body + size
            if stream == _STDOUT:
                wire += frames[body:at]
            else:
                log += frames[body:at]
        self._frames = frames[at:]
        return wire, log

    def cpu_seconds(self) -> float | None:
        return self.counter.seconds() if self.counter else None

    def check_healthy(self) -> None:
        began = time.monotonic()
        with _engine():
            try:
                paused = self._api.inspect_container(self._id)["State"]["Paused"]
            except NotFound:
                raise self.why_ended() from None
        if paused or time.monotonic() - began > 2:
            raise Outage("the Docker engine stalled, or a container was paused")

    def interrupt(self) -> None:
        with suppress(Outage), _engine():
            self._api.kill(self._id, "SIGUSR1")

    def why_ended(self) -> Fault:
        status = self._exit_status()
        if status == WORKER_GONE:
            raise Outage("the connection to a container was cut")
        if status == _KILLED:
            limit = self._sandbox.options.memory_mb
            return Fault("memory", "ran out of memory", f"It was killed. The limit is {limit} MB.")
        return exit_fault(128 - status if status > 128 else status)

    def _exit_status(self) -> int:
        """Ask the engine's events. They outlast the container, and show if someone killed it."""
        with _engine():
            self._api.ping()
            events = self._api.events(since=1, filters={"container": self._id}, decode=True)
            deadline = threading.Timer(10, events.close)
            deadline.start()
            try:
                for event in events:
                    if event["Action"] == "kill":
                        break
                    if event["Action"] == "die":
                        return int(event["Actor"]["Attributes"]["exitCode"])
            finally:
                deadline.cancel()
                with suppress(OSError):
                    events.close()
        raise Outage("a container was stopped from outside, or the Docker engine restarted")

    def stop(self) -> None:
        self._background.submit(self._held.close)

    def wait_stopped(self) -> None:
        self._background.shutdown()
