"""The referee's end of a fork server: a Python that has imported the SDK, and forks for each bot.

Starting Python is most of what a short job costs, and a fork takes a few milliseconds. The server
never sees a bot's files or runs its code, so each fork is as fresh as a new process.
`raurau.runtime.forking` is the other end.
"""

import json
import os
import signal
import socket
import subprocess
import threading
import time
import weakref
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

_ANSWER_SECONDS = 60


class ForkServer:
    def __init__(self, command: list[str], environment: Mapping[str, str]) -> None:
        self._lock = threading.Lock()
        self._socket, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._socket.settimeout(_ANSWER_SECONDS)
        with theirs:
            self._server = subprocess.Popen(
                command,
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                cwd="/",
                env=environment,
                process_group=0,  # which keeps Ctrl-C from it
            )
        # A sandbox that is dropped without being closed leaves no server behind.
        self.close = weakref.finalize(self, _stop, self._socket, self._server)

    @property
    def is_running(self) -> bool:
        return self._server.poll() is None

    def ask(self, request: dict[str, object], descriptors: Sequence[int] = ()) -> Any:
        """Raises `OSError` if the server has died. Its forks have then been killed with it."""
        with self._lock:
            try:
                socket.send_fds(self._socket, [json.dumps(request).encode()], descriptors)
                if answer := self._socket.recv(64):
                    return json.loads(answer)
                raise ConnectionError("the fork server has ended")
            except BaseException:  # a late answer would be taken for that of the next request
                self.close()
                raise


def _stop(connection: socket.socket, server: "subprocess.Popen[bytes]") -> None:
    connection.close()
    server.kill()
    server.wait()


class Fork:
    """A process that the server has forked, with the methods of `Popen` that a sandbox uses."""

    def __init__(self, server: ForkServer, folder: str, streams: Sequence[int]) -> None:
        self._server = server
        self.pid: int = server.ask({"fork_in": folder}, streams)
        self.returncode: int | None = None

    def send_signal(self, number: int) -> None:
        # The server collects a fork only when asked, so until then its id cannot be another's.
        if self.returncode is None and self._server.is_running:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def kill(self) -> None:
        self.send_signal(signal.SIGKILL)

    def wait(self, timeout: float | None = None) -> int:
        began = time.monotonic()
        while self.returncode is None:
            if timeout is not None and time.monotonic() - began > timeout:
                raise subprocess.TimeoutExpired("a bot", timeout)
            try:
                self.returncode = self._server.ask({"collect": self.pid})
            except OSError:
                self.returncode = -signal.SIGKILL
        return self.returncode
