"""Bots as child processes: the `none` sandbox, and the base of the jail."""

import compileall
import hashlib
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from importlib.util import find_spec
from pathlib import Path

from raurau.runtime.loader import PACKAGES
from raurau_sandbox.isolation.base import (
    CHUNK,
    ENVIRONMENT,
    INSIDE,
    PYTHON_FLAGS,
    Process,
    Sandbox,
    SandboxOptions,
    bridge,
    exit_fault,
    runner_flags,
)
from raurau_sandbox.isolation.errors import Fault, Outage
from raurau_sandbox.isolation.fork_server import Fork, ForkServer
from raurau_sandbox.uploads.bundle import Bundle

# Python itself may not start without these. Nothing else of the worker's environment is passed on.
_INHERITED = ("SYSTEMROOT", "LD_LIBRARY_PATH")


def package_folder(name: str) -> Path:
    spec = find_spec(name)
    if not (spec and spec.origin):
        raise ModuleNotFoundError(f"the Python package {name} is not installed")
    return Path(spec.origin).parent


def installed_folders(packages: Sequence[str]) -> list[Path]:
    """The folders of those packages that are installed. Most bots can play without wasmtime."""
    return [package_folder(name) for name in packages if find_spec(name)]


class ChildSandbox(Sandbox):
    """A plain child process with a clock, for one's own bots."""

    name = "none"
    description = "none: bots run unconfined, with your rights; the clock is CPU time"

    def __init__(self, options: SandboxOptions, packages: Sequence[str] = PACKAGES) -> None:
        super().__init__(options)
        # A bot's process cannot save bytecode, so it would compile the SDK on the bot's clock.
        if os.access(sdk := package_folder("raurau"), os.W_OK):
            compileall.compile_dir(sdk, quiet=2)
        self.prefix = f"raurau-{hashlib.sha256(options.arena.encode()).hexdigest()[:12]}-"
        self._servers: dict[tuple[str, ...], ForkServer] = {}
        self._lock = threading.Lock()
        self.environment = {
            **{name: os.environ[name] for name in _INHERITED if name in os.environ},
            **ENVIRONMENT,
            "PYTHONPATH": os.pathsep.join(str(path.parent) for path in installed_folders(packages)),
        }

    def process(self, bundle: Bundle) -> Process:
        return Child(self, [str(INSIDE / "plain.py"), *runner_flags(bundle)])

    def server_for(self, command: list[str]) -> ForkServer:
        """The running fork server for this kind of bot."""
        with self._lock:
            server = self._servers.get(key := tuple(command))
            if not (server and server.is_running):
                server = self._servers[key] = ForkServer(command, self.environment)
            return server

    def close(self) -> None:
        while self._servers:
            self._servers.popitem()[1].close()

    def sweep(self) -> None:
        if sys.platform == "win32":
            return
        # The inner folder is made only once the outer one is locked.
        for bot_folder in Path(tempfile.gettempdir()).glob(f"{self.prefix}*/bot"):
            with suppress(OSError), ExitStack() as held:
                _lock(bot_folder.parent, held)
                shutil.rmtree(bot_folder.parent)


def _lock(folder: Path, held: ExitStack) -> None:
    """Lock a folder against `sweep`. The lock ends with this process, even if that is killed."""
    if sys.platform != "win32":
        import fcntl

        descriptor = os.open(folder, os.O_RDONLY)
        held.callback(os.close, descriptor)
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


class Child(Process):
    def __init__(self, sandbox: ChildSandbox, arguments: list[str]) -> None:
        self._sandbox = sandbox
        # On Windows a venv's python.exe is a launcher, whose CPU time is not the bot's.
        python = getattr(sys, "_base_executable", sys.executable)
        self._command = [python, *PYTHON_FLAGS, *arguments]
        self._cleanup = ExitStack()
        self._child: subprocess.Popen[bytes] | Fork | None = None
        self._cpu = 0.0

    def start(self) -> None:
        try:
            outer = Path(tempfile.mkdtemp(prefix=self._sandbox.prefix)).resolve()
            self._cleanup.callback(shutil.rmtree, outer, ignore_errors=True)
            _lock(outer, self._cleanup)
            (outer / "bot").mkdir()
            self.folder = str(outer / "bot")
            self.input, *self.outputs = self._spawn()
        except OSError as error:
            raise Outage(f"a bot's process could not be started: {error}") from error

    def _spawn(self) -> list[socket.socket]:
        if sys.platform == "win32":
            child = self._popen(subprocess.PIPE, subprocess.PIPE, subprocess.PIPE)
            pipes = [bridge(write=child.stdin.write), bridge(child.stdout.read)]
            return [self._cleanup.enter_context(end) for end in (*pipes, bridge(child.stderr.read))]
        with ExitStack() as after_start:
            pairs = [socket.socketpair() for _ in range(3)]
            ours = [self._cleanup.enter_context(end) for end, _ in pairs]
            self._launch([after_start.enter_context(end).fileno() for _, end in pairs])
        return ours

    def _launch(self, streams: list[int]) -> None:
        if sys.platform == "linux":
            self._child = Fork(self._sandbox.server_for(self._command), self.folder, streams)
            self.pid = self._child.pid
        else:
            self._popen(*streams)

    def _popen(self, stdin: int, stdout: int, stderr: int) -> "subprocess.Popen[bytes]":
        self._child = subprocess.Popen(
            self._command,
            bufsize=0,
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            cwd=self.folder,
            env=self._sandbox.environment,
            # Its own group keeps Ctrl-C from it. Not its own session: Linux would give that a
            # full share of the CPU, whatever its niceness, and so slow the site.
            process_group=0,
        )
        self.pid = self._child.pid
        return self._child

    def wait_started(self) -> None:
        """The sockets are there as soon as `start` returns."""

    def receive(self, output: socket.socket) -> tuple[bytes, bytes] | None:
        if not (data := output.recv(CHUNK)):
            return None
        return (data, b"") if output is self.outputs[0] else (b"", data)

    def cpu_seconds(self) -> float:
        if sys.platform == "linux":
            try:  # noqa: SIM105 - a hot path, where `suppress` costs more than the call
                # The id of the process's CPU clock, computed as clock_getcpuclockid does.
                self._cpu = time.clock_gettime(~self.pid << 3 | 2)
            except OSError:
                pass
        else:
            import psutil

            with suppress(psutil.Error):
                self._cpu = sum(psutil.Process(self.pid).cpu_times()[:2])
        return self._cpu

    def seconds_queued(self) -> float:
        try:
            return int(Path(f"/proc/{self.pid}/schedstat").read_bytes().split()[1]) / 1e9
        except OSError:
            return 0.0

    def check_healthy(self) -> None:
        """A plain child process depends on no service that could fail."""

    def interrupt(self) -> None:
        if self._child and sys.platform != "win32":
            self._child.send_signal(signal.SIGUSR1)

    def fault_after_exit(self) -> Fault:
        assert self._child
        try:
            return self._fault_of_exit(self._child.wait(timeout=2))
        except subprocess.TimeoutExpired:
            return Fault("protocol", "closed the wire")

    def _fault_of_exit(self, status: int) -> Fault:
        return exit_fault(status)

    def stop(self) -> None:
        if self._child and self._child.returncode is None:
            if sys.platform != "win32":
                with suppress(OSError):
                    os.killpg(self._child.pid, signal.SIGKILL)
            self._child.kill()

    def wait_stopped(self) -> None:
        with self._cleanup:
            if self._child:
                self._child.wait()
