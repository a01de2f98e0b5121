"""What the referee needs of any sandbox."""

import socket
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from signal import Signals
from typing import Self

from raurau.runtime.wire import MODULE_FLAG
from raurau_sandbox.isolation.errors import Fault
from raurau_sandbox.uploads.bundle import Bundle

MAX_THREADS = 64
MAX_OPEN_FILES = 128
CHUNK = 64 * 1024  # a larger buffer would be mapped afresh for every read

# The scripts that start a bot's process.
INSIDE = Path(__file__).with_name("inside")
# No site-packages, no script folder on the path, and no buffer in C's stdout.
PYTHON_FLAGS = ("-S", "-P", "-u", "-X", "utf8")
ENVIRONMENT = {
    "PYTHONHASHSEED": "0",
    # Any other locale maps the host's archive of locales, which can take 200 MB of address space.
    "LC_ALL": "C",
    # These libraries start a thread for each core, which on a large host breaks a bot's limits.
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "TOKIO_WORKER_THREADS": "1",
    "MALLOC_ARENA_MAX": "1",
}


@dataclass(frozen=True)
class SandboxOptions:
    arena: str = "local"
    """Marks this arena's containers and folders, so that a sweep leaves all others alone."""
    memory_mb: int = 512
    runtime: str | None = None
    """A Docker runtime, such as gVisor's `runsc`."""
    base_image: str = "python:3.11-slim"
    cgroup_root: Path = Path("/sys/fs/cgroup")
    """Where the cgroups of the Docker engine's host can be read."""


class Process(ABC):
    """One bot's process. Starting and stopping take two calls each, so that seats can overlap."""

    input: socket.socket
    outputs: list[socket.socket]
    folder: str
    """Where the bot's files are, as it sees them."""
    has_slow_clock = False
    """Whether `cpu_seconds` takes too long to be called at every decision."""

    @abstractmethod
    def start(self) -> None: ...

    @abstractmethod
    def wait_started(self) -> None:
        """Return once the sockets are there."""

    @abstractmethod
    def receive(self, output: socket.socket) -> tuple[bytes, bytes] | None:
        """Read from a socket, and return (protocol bytes, log bytes), or `None` if it closed."""

    @abstractmethod
    def cpu_seconds(self) -> float:
        """The CPU time of all its threads, read from outside."""

    def seconds_queued(self) -> float:
        """How long it is known to have waited for a core."""
        return 0.0

    @abstractmethod
    def check_healthy(self) -> None:
        """Raise `Outage` if the bot's silence may be the sandbox's fault."""

    @abstractmethod
    def interrupt(self) -> None:
        """Send SIGUSR1, which makes a bot that has timed out report its traceback."""

    @abstractmethod
    def fault_after_exit(self) -> Fault:
        """The fault of a bot whose connection closed. Raises `Outage` if it is not to blame."""

    @abstractmethod
    def stop(self) -> None:
        """Begin to stop it. This is safe at any stage, even after a failed start."""

    @abstractmethod
    def wait_stopped(self) -> None: ...


class Sandbox(ABC):
    """A way to run bots. Several threads may use one at once."""

    name: str
    description: str
    cure_for_docker = ""
    """What would make Docker work, if `auto` has passed it over."""

    def __init__(self, options: SandboxOptions) -> None:
        self.options = options

    @abstractmethod
    def process(self, bundle: Bundle) -> Process:
        """A process with room for this bundle, not yet started."""

    @abstractmethod
    def sweep(self) -> None:
        """Remove the containers or folders that this arena's dead workers left behind."""

    def keep_ready(self, count: int) -> None:  # noqa: B027 - most sandboxes start quickly
        """Start so many empty processes in the background, so that a short job need not wait."""

    def close(self) -> None:  # noqa: B027 - most sandboxes hold nothing between blocks
        """Let go of what the sandbox holds."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def runner_flags(bundle: Bundle) -> list[str]:
    """The last arguments for a script in `inside/`, which tell it the kind of bot."""
    return [MODULE_FLAG] if bundle.is_module else []


def exit_fault(status: int) -> Fault:
    """The fault of a process that ended by itself. A negative status is a signal."""
    how = f"It ended with exit code {status}."
    with suppress(ValueError):
        how = f"It was ended by {Signals(-status).name}."
    return Fault("crash", "ended its own process", how)


def bridge(
    read: Callable[[int], bytes] | None = None, write: Callable[[bytes], object] | None = None
) -> socket.socket:
    """Wrap a stream in a socket, so that `select` works on it. Windows pipes need this."""
    ours, theirs = socket.socketpair()

    def pump(source: Callable[[int], bytes], sink: Callable[[bytes], object]) -> None:
        # Any error means that one side has closed, and each kind of stream has its own.
        with suppress(Exception):
            while data := source(CHUNK):
                sink(data)
        with suppress(OSError):
            theirs.shutdown(socket.SHUT_RDWR)
        theirs.close()

    if read:
        threading.Thread(target=pump, args=(read, theirs.sendall), daemon=True).start()
    if write:
        threading.Thread(target=pump, args=(theirs.recv, write), daemon=True).start()
    return ours
