"""One bot's container: starting it, talking to it, and finding out why it ended."""

import socket
import struct
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial
from multiprocessing.connection import wait
from typing import Any

from docker.errors import APIError, NotFound

from raurau_sandbox.isolation.base import CHUNK, Process, SandboxOptions, bridge, exit_fault
from raurau_sandbox.isolation.cgroup import CpuCounter
from raurau_sandbox.isolation.engine import as_outage
from raurau_sandbox.isolation.errors import Fault, Outage
from raurau_sandbox.isolation.inside.contained import HOST_OUT_OF_MEMORY, OUT_OF_MEMORY, WORKER_GONE

_KILLED = 128 + 9
_FRAME_HEADER = struct.Struct(">BxxxI")
_STDOUT = 1


def selectable(stream: Any) -> socket.socket:
    """A plain socket for Docker's attached stream, which may also be a named pipe, TLS or SSH."""
    link = getattr(stream, "_sock", stream)
    if type(link) is socket.socket:
        return link
    link.settimeout(None)
    # A named pipe's `recv` is not overlapped, though its handle is. SSH has no `recv_into`.
    read = partial(_read_into, link) if hasattr(link, "recv_into") else link.recv
    return bridge(read, link.sendall)


def _read_into(link: Any, size: int) -> bytes:
    buffer = bytearray(size)
    return bytes(buffer[: link.recv_into(buffer)])


class Container(Process):
    folder = "/bot"

    def __init__(
        self, api: Any, options: SandboxOptions, create: Callable[[], str], needs_counter: bool
    ) -> None:
        self._api, self._options = api, options
        self._create, self._needs_counter = create, needs_counter
        self._background = ThreadPoolExecutor(max_workers=1)
        self._held = ExitStack()
        self._frames = b""
        self._cpu = 0.0
        self._started: Future[None] | None = None
        self.is_spare = False
        """Whether it was started ahead of time. Then no job waits for its removal."""
        self.counter: CpuCounter | None = None

    def start(self) -> None:
        self._started = self._started or self._background.submit(self._start)

    def _start(self) -> None:
        with as_outage():
            self._id = self._create()
            # Registered first, so that it runs after the stream is closed. The engine cannot
            # remove a container while it is stuck passing on output that nobody reads.
            self._held.callback(self._remove)
            self._attach()
            self._api.start(self._id)
        self.counter = CpuCounter.find(self._options.cgroup_root, self._id)
        self.has_slow_clock = self.counter is None
        if self.counter:
            self._held.callback(self.counter.close)
        elif self._needs_counter:
            raise Outage("a container's cgroup is missing: it may have ended at once")

    def _attach(self) -> None:
        streams = {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1}
        stream: Any = self._api.attach_socket(self._id, streams)
        self._held.callback(
            stream._response.close if hasattr(stream, "_response") else stream.close
        )
        self.input = self._held.enter_context(selectable(stream))
        self.outputs = [self.input]

    def _remove(self) -> None:
        # If the engine does not answer, the container still ends, because its input is closed.
        with suppress(Outage), as_outage():
            try:
                self._api.remove_container(self._id, force=True)
            except APIError:  # it has ended, and the engine is removing it
                self._api.wait(self._id, timeout=10, condition="removed")

    def wait_started(self) -> None:
        assert self._started
        self._started.result()

    @property
    def has_failed(self) -> bool:
        """Whether a container that has been sent nothing yet failed to start, or has ended."""
        if not (self._started and self._started.done()):
            return False
        return bool(self._started.exception() or wait([self.input], timeout=0))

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

    def cpu_seconds(self) -> float:
        if self.counter:
            return self.counter.seconds()
        with as_outage(), suppress(NotFound, ValueError, LookupError):  # it has just ended
            stats = self._api.stats(self._id, stream=False, one_shot=True)
            self._cpu = max(self._cpu, stats["cpu_stats"]["cpu_usage"]["total_usage"] / 1e9)
        return self._cpu

    def check_healthy(self) -> None:
        began = time.monotonic()
        with as_outage():
            try:
                paused = self._api.inspect_container(self._id)["State"]["Paused"]
            except NotFound:
                raise self.fault_after_exit() from None
        if paused or time.monotonic() - began > 2:
            raise Outage("the Docker engine stalled, or a container was paused")

    def interrupt(self) -> None:
        with suppress(Outage), as_outage():
            self._api.kill(self._id, "SIGUSR1")

    def fault_after_exit(self) -> Fault:
        status = self._exit_status()
        if status == WORKER_GONE:
            raise Outage("the connection to a container was cut")
        if status == HOST_OUT_OF_MEMORY:
            raise Outage("the host ran out of memory, and killed a bot that was within its limit")
        # The first process is the smallest, so it is killed only if the bot has arranged that.
        if status in (OUT_OF_MEMORY, _KILLED):
            limit = self._options.memory_mb
            return Fault("memory", "ran out of memory", f"It was killed. The limit is {limit} MB.")
        return exit_fault(128 - status if status > 128 else status)

    def _exit_status(self) -> int:
        """Read the exit status from the engine's events, which also show a kill from outside."""
        with as_outage():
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
        self._background.shutdown(wait=not self.is_spare)

    def wait_removed(self) -> None:
        self._background.shutdown()
