"""The fork server's own end: it imports the SDK once, and forks for each bot. Only on Linux."""

import gc
import json
import os
import socket
import time

from raurau.runtime.runner import load_player


def fork_for_each_bot() -> None:
    """Answer the referee's requests until it is gone. This returns only in a fork."""
    load_player()
    referee = socket.socket(fileno=os.dup(0))
    gc.freeze()  # or a fork's first collection would copy every page
    while True:
        message, streams, _, _ = socket.recv_fds(referee, 8192, 3)
        if not message:
            os._exit(0)  # the forks end with their parent
        request = json.loads(message)
        if "collect" in request:
            answer = _exit_code_of(request["collect"])
        elif answer := os.fork():
            os.setpgid(answer, answer)  # so that all that an unconfined bot starts can be killed
        else:
            referee.close()
            return _enter(request["fork_in"], streams)
        for stream in streams:
            os.close(stream)
        referee.send(json.dumps(answer).encode())


def _enter(folder: str, streams: list[int]) -> None:
    """Take a bot's folder and standard streams, which replace all that the server had open."""
    for standard, stream in enumerate(streams):
        os.dup2(stream, standard)
        os.close(stream)
    os.chdir(folder)


def _exit_code_of(pid: int) -> int | None:
    """Collect a fork that has ended, or `None` after a short wait."""
    ended, status = os.waitpid(pid, os.WNOHANG)
    if not ended:
        time.sleep(0.001)
    return os.waitstatus_to_exitcode(status) if ended else None
