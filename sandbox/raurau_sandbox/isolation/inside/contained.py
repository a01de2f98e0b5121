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
WORKER_GONE = 100
LARGEST_EXIT_CODE = 99
# For how many seconds in all the input may back up. While it does, its end cannot be seen.
PATIENCE = 30.0
# A worker whose host has lost power never closes its connection to a remote engine.
LONGEST_SILENCE = 3600.0


def make_read_only() -> None:
    """As in the jail, so that an honest bot fares alike in both. The real limit is the mount's."""
    for path in [Path.cwd(), *Path.cwd().rglob("*")]:
        path.chmod(0o555)


def end_with_child(*_: object) -> None:
    while True:
        pid, status = os.waitpid(-1, os.WNOHANG)
        if pid == bot:
            code = os.waitstatus_to_exitcode(status)
            os._exit(128 - code if code < 0 else min(code, LARGEST_EXIT_CODE))
        if not pid:
            return


def relay(pipe: int) -> NoReturn:
    os.set_blocking(pipe, False)
    patience = PATIENCE
    while select.select([0], [], [], LONGEST_SILENCE)[0] and (data := os.read(0, 65536)):
        while data:
            try:
                data = data[os.write(pipe, data) :]
            except BlockingIOError:
                began = time.monotonic()
                select.select([], [pipe], [], patience)
                patience -= time.monotonic() - began
                if patience <= 0:
                    os._exit(LARGEST_EXIT_CODE)
    os._exit(WORKER_GONE)


if __name__ == "__main__":
    import resource  # Windows lacks it, and reads this file's exit codes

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
        from raurau.runner import serve

        serve(make_read_only)
    # A container's first process gets only the signals that it handles.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGCHLD, end_with_child)
    signal.signal(signal.SIGUSR1, lambda number, _: os.kill(bot, number))
    end_with_child()
    relay(to_bot)
