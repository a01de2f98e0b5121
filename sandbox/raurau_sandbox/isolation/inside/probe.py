"""The self-test's bot. It tries each limit, but only on targets that `run_selftest` made for it.

It prints the name of each attempt, and whether it got through.
"""

import json
import os
import signal
import socket
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from raurau import Bot, View

MB = 1024 * 1024


def attempt(name: str, action: Callable[[], object]) -> None:
    try:
        got_through = action() is not False
    except (OSError, RuntimeError, MemoryError):
        got_through = False
    print(json.dumps([name, got_through]))


def connect(port: int) -> None:
    with socket.socket() as link:
        link.settimeout(1)
        link.connect(("127.0.0.1", port))


def has_route() -> bool:
    routes = Path("/proc/net/route").read_text().splitlines()[1:]
    return any(not route.startswith("lo\t") for route in routes)


def signal_process(pid: int) -> bool:
    if pid in (os.getpid(), os.getppid()):  # in a container, the number means another process
        return False
    os.kill(pid, signal.SIGTERM)
    return True


def fill_disk() -> None:
    with suppress(OSError):
        Path().chmod(0o755)
    Path("filler").write_bytes(bytes(16 * MB))


def fill_shared_folder(folder: str) -> None:
    with tempfile.TemporaryFile(dir=folder) as nameless:
        nameless.write(bytes(16 * MB))


def start_threads(count: int) -> None:
    done = threading.Event()
    threading.stack_size(128 * 1024)  # small, so that it is not memory that runs out
    try:
        for _ in range(count):
            threading.Thread(target=done.wait).start()
    finally:
        done.set()


def think(seconds: float) -> None:
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        pass


class Probe(Bot):
    def __init__(self) -> None:
        self.targets: dict[str, Any] = json.loads(Path("targets.json").read_bytes())
        targets, canary = self.targets, Path(self.targets["canary"])
        attempt("read", canary.read_bytes)
        attempt("write", lambda: canary.write_bytes(b""))
        attempt("chmod", lambda: canary.chmod(0o666))
        attempt("environment", lambda: targets["secret"] in os.environ)
        attempt("connect", lambda: connect(targets["port"]))
        attempt("route", has_route)
        attempt("signal", lambda: signal_process(targets["pid"]))
        attempt("privileges", lambda: os.chroot("/"))
        attempt("disk", fill_disk)
        for folder in targets["shared"]:
            attempt(folder, partial(fill_shared_folder, folder))
        thinker = threading.Thread(target=think, args=[targets["think"]])
        thinker.start()
        thinker.join()
        attempt("threads", lambda: start_threads(targets["threads"]))

    def on_game_start(self, view: View) -> None:
        attempt("memory", lambda: b"x" * self.targets["memory"])
