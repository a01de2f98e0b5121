"""One bot's container, from its start to the verdict on its end."""

import socket
import struct
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial
from typing import Any

from docker.errors import APIError, NotFound

from raurau_sandbox.isolation.base import CHUNK, Process, SandboxOptions, bridge, exit_fault
from raurau_sandbox.isolation.cgroup import CpuCounter
from raurau_sandbox.isolation.engine import as_outage
from raurau_sandbox.isolation.errors import Fault, Outage
from raurau_sandbox.isolation.inside.contained import WORKER_GONE

_KILLED = 128 + 9
_FRAME_HEADER = struct.Struct(">BxxxI")
_STDOUT = 1


def selectable(stream: Any) -> socket.socket:
    """A socket for what the library attaches: a socket, a named pipe, TLS or an SSH channel."""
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
        self.counter: CpuCounter | None = None

    def start(self) -> None:
        self._started: Future[None] = self._background.submit(self._start)

    def _start(self) -> None:
        with as_outage():
            self._id = self._create()
            # It runs after the stream is closed. The engine cannot remove a container while it
            # is stuck passing on output that nobody reads.
            self._held.callback(self._remove)
            self._attach()
            self._api.start(self._id)
        self.counter = CpuCounter.find(self._options.cgroup_root, self._id)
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
        # If the engine does not answer, the closed input does the rest.
        with suppress(Outage), as_outage():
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
        with as_outage():
            try:
                paused = self._api.inspect_container(self._id)["State"]["Paused"]
            except NotFound:
                raise self.why_ended() from None
        if paused or time.monotonic() - began > 2:
            raise Outage("the Docker engine stalled, or a container was paused")

    def interrupt(self) -> None:
        with suppress(Outage), as_outage():
            self._api.kill(self._id, "SIGUSR1")

    def why_ended(self) -> Fault:
        status = self._exit_status()
        if status == WORKER_GONE:
            raise Outage("the connection to a container was cut")
        if status == _KILLED:
            limit = self._options.memory_mb
            return Fault("memory", "ran out of memory", f"It was killed. The limit is {limit} MB.")
        return exit_fault(128 - status if status > 128 else status)

    def _exit_status(self) -> int:
        """Ask the engine's events. They outlast the container, and show if someone killed it."""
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
        self._background.shutdown()
