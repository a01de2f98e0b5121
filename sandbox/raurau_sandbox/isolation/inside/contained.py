"""The first process of a container. It starts the bot, and ends the container with the worker.

The input closes when the worker dies. A bot could ignore that, or hold its own input open, so
this process keeps the real input and passes on what comes. The bot cannot kill or trace it.
"""

import ctypes
import os
import select
import signal
import sys
import time
from pathlib import Path
from typing import NoReturn

PR_SET_DUMPABLE = 4
WORKER_GONE, HOST_OUT_OF_MEMORY, OUT_OF_MEMORY = 100, 101, 102
LARGEST_EXIT_CODE = 99
# Seconds in all that the bot may leave its input unread. Meanwhile a dead worker goes unnoticed.
MAX_BLOCKED_SECONDS = 30.0
# A worker whose host has lost power never closes its connection to a remote engine.
LONGEST_SILENCE = 3600.0


def make_read_only() -> None:
    """Make the bot's files read-only, as in the jail. The mount's size is the enforced limit."""
    for path in [Path.cwd(), *Path.cwd().rglob("*")]:
        path.chmod(0o555)


def why_killed() -> int:
    """The exit code that tells who killed the bot, from the container's read-only cgroup."""
    try:
        if (events := Path("/sys/fs/cgroup/memory.events")).exists():  # cgroup v2
            counts = read_counts(events)
            is_at_limit = counts["oom"] > 0
        else:
            memory = Path("/sys/fs/cgroup/memory")
            counts = read_counts(memory / "memory.oom_control")
            peak = int((memory / "memory.max_usage_in_bytes").read_text())
            is_at_limit = peak > 0.95 * int((memory / "memory.limit_in_bytes").read_text())
        if not (is_at_limit or counts["oom_kill"]):
            return LARGEST_EXIT_CODE  # it killed itself, which must not get it another match
    except (OSError, LookupError):  # a runtime such as gVisor shows no cgroup
        return OUT_OF_MEMORY
    return OUT_OF_MEMORY if is_at_limit else HOST_OUT_OF_MEMORY


def read_counts(file: Path) -> dict[str, int]:
    return {name: int(count) for name, count in map(str.split, file.read_text().splitlines())}


def end_with_child(*_: object) -> None:
    """Reap ended children. If the bot is among them, exit with its status."""
    while True:
        pid, status = os.waitpid(-1, os.WNOHANG)
        if pid == bot:
            code = os.waitstatus_to_exitcode(status)
            if code == -signal.SIGKILL:
                os._exit(why_killed())
            os._exit(128 - code if code < 0 else min(code, LARGEST_EXIT_CODE))
        if not pid:
            return


def relay(pipe: int) -> NoReturn:
    """Copy the worker's input to the bot, and exit when the worker is gone."""
    os.set_blocking(pipe, False)
    time_left = MAX_BLOCKED_SECONDS
    while select.select([0], [], [], LONGEST_SILENCE)[0] and (data := os.read(0, 65536)):
        while data:
            try:
                data = data[os.write(pipe, data) :]
            except BlockingIOError:
                began = time.monotonic()
                select.select([], [pipe], [], time_left)
                time_left -= time.monotonic() - began
                if time_left <= 0:
                    os._exit(LARGEST_EXIT_CODE)
    os._exit(WORKER_GONE)


if __name__ == "__main__":
    import resource  # Windows lacks it, and imports this file for its exit codes

    if ctypes.CDLL(None).prctl(PR_SET_DUMPABLE, ctypes.c_ulong(0)):
        raise SystemExit("the first process could not be hidden from the bot")
    # Not left to the engine: Podman drops its own configured limits when it is given any.
    open_files = int(sys.argv.pop(1))
    resource.setrlimit(resource.RLIMIT_NOFILE, (open_files, open_files))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    bot_input, to_bot = os.pipe()
    if not (bot := os.fork()):
        os.dup2(bot_input, 0)
        os.close(bot_input)
        os.close(to_bot)
        from raurau.runtime.runner import serve

        serve(make_read_only)
    # A container's first process gets only the signals that it handles.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGCHLD, end_with_child)
    signal.signal(signal.SIGUSR1, lambda number, _: os.kill(bot, number))
    end_with_child()
    relay(to_bot)
