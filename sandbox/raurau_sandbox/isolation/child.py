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
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from importlib.util import find_spec
from pathlib import Path

from raurau.loader import PACKAGES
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
from raurau_sandbox.uploads.bundle import Bundle

# Python itself may not start without these. Nothing else of the worker's environment is passed on.
_INHERITED = ("SYSTEMROOT", "LD_LIBRARY_PATH")


def package_folder(name: str) -> Path:
    spec = find_spec(name)
    if not (spec and spec.origin):
        raise ModuleNotFoundError(f"the Python package {name} is not installed")
    return Path(spec.origin).parent


def installed_folders(packages: Sequence[str]) -> list[Path]:
    """Where wasmtime is missing, bots that do without the simulator still play."""
    return [package_folder(name) for name in packages if find_spec(name)]


class ChildSandbox(Sandbox):
    """A plain child process with a clock, for one's own bots."""

    name = "none"
    description = "none: bots run unconfined, with your rights; the clock is CPU time"

    def __init__(self, options: SandboxOptions, packages: Sequence[str] = PACKAGES) -> None:
        super().__init__(options)
        # A bot's process may not keep bytecode, and would compile the SDK on its own clock.
        if os.access(sdk := package_folder("raurau"), os.W_OK):
            compileall.compile_dir(sdk, quiet=2)
        self.prefix = f"raurau-{hashlib.sha256(options.arena.encode()).hexdigest()[:12]}-"
        self.environment = {
            **{name: os.environ[name] for name in _INHERITED if name in os.environ},
            **ENVIRONMENT,
            "PYTHONPATH": os.pathsep.join(str(path.parent) for path in installed_folders(packages)),
        }

    def process(self, bundle: Bundle) -> Process:
        return Child(self, [str(INSIDE / "plain.py"), *runner_flags(bundle)])

    def sweep(self) -> None:
        if sys.platform == "win32":
            return
        # The inner folder is made only once the outer one is locked.
        for bot_folder in Path(tempfile.gettempdir()).glob(f"{self.prefix}*/bot"):
            with suppress(OSError), ExitStack() as held:
                _lock(bot_folder.parent, held)
                shutil.rmtree(bot_folder.parent)


def _lock(folder: Path, held: ExitStack) -> None:
    """Claim a folder. The claim ends with this process, however that dies."""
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
        self._held = ExitStack()
        self._child: subprocess.Popen[bytes] | None = None
        self._cpu = 0.0

    def start(self) -> None:
        try:
            outer = Path(tempfile.mkdtemp(prefix=self._sandbox.prefix)).resolve()
            self._held.callback(shutil.rmtree, outer, ignore_errors=True)
            _lock(outer, self._held)
            (outer / "bot").mkdir()
            self.folder = str(outer / "bot")
            self.input, *self.outputs = self._spawn()
        except OSError as error:
            raise Outage(f"a bot's process could not be started: {error}") from error

    def _spawn(self) -> list[socket.socket]:
        if sys.platform == "win32":
            child = self._popen(subprocess.PIPE, subprocess.PIPE, subprocess.PIPE)
            pipes = [bridge(write=child.stdin.write), bridge(child.stdout.read)]
            return [self._held.enter_context(end) for end in (*pipes, bridge(child.stderr.read))]
        with ExitStack() as after_start:
            pairs = [socket.socketpair() for _ in range(3)]
            ours = [self._held.enter_context(end) for end, _ in pairs]
            self._popen(*(after_start.enter_context(end).fileno() for _, end in pairs))
        return ours

    def _popen(self, stdin: int, stdout: int, stderr: int) -> "subprocess.Popen[bytes]":
        self._child = subprocess.Popen(
            self._command,
            bufsize=0,
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            cwd=self.folder,
            env=self._sandbox.environment,
            # Ctrl-C is for the referee. A session of its own would also get a share of the CPU of
            # its own, whatever its slot's niceness, and so slow the site.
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
            try:  # noqa: SIM105 - twice for each decision, and `suppress` is slower than the call
                self._cpu = time.clock_gettime(~self.pid << 3 | 2)  # as clock_getcpuclockid gives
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
        """Nothing stands between us and a child."""

    def interrupt(self) -> None:
        if self._child and sys.platform != "win32":
            self._child.send_signal(signal.SIGUSR1)

    def why_ended(self) -> Fault:
        assert self._child
        try:
            return self._blame(self._child.wait(timeout=2))
        except subprocess.TimeoutExpired:
            return Fault("protocol", "closed the wire")

    def _blame(self, status: int) -> Fault:
        return exit_fault(status)

    def stop(self) -> None:
        if self._child and self._child.returncode is None:
            if sys.platform != "win32":
                with suppress(OSError):
                    os.killpg(self._child.pid, signal.SIGKILL)
            self._child.kill()

    def wait_stopped(self) -> None:
        with self._held:
            if self._child:
                self._child.wait()
