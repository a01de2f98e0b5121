"""Real `raurau` processes, and waiting for what they do."""

import re
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import psutil
import requests

RAURAU = [sys.executable, "-m", "raurau_platform"]


def wait_for(condition, what, seconds=180):
    """The first true value that `condition` gives. The deadline only ends a test that is stuck."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.2)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_running(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class Service:
    """A long-running command whose output goes to a file."""

    def __init__(self, command, log, **options):
        self.log = log
        with log.open("w") as output:
            self.process = psutil.Popen(
                list(map(str, command)),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                **options,
            )

    def output(self):
        return self.log.read_text()

    def wait_for_output(self, pattern):
        def found():
            ended = self.process.poll() is not None
            match = re.search(pattern, self.output())
            assert match or not ended, f"it ended early:\n{self.output()}"
            return match

        return wait_for(found, f"{pattern!r} in {self.log}")

    def family(self):
        with suppress(psutil.NoSuchProcess):
            return [self.process, *self.process.children(recursive=True)]
        return []

    def stop(self):
        if self.process.poll() is None:
            self.process.terminate()
            self.process.wait(30)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.stop()
        print(self.output())  # pytest shows it if the test failed


@contextmanager
def serving(data, *arguments, command=RAURAU, **options):
    """`raurau serve` on a free port, as a `Service` with a `url`."""
    serve = [
        *command,
        "serve",
        "--data",
        data,
        "--port",
        0,
        "--slots",
        1,
        "--run-slots",
        1,
        *arguments,
    ]
    with Service(serve, data.with_suffix(".log"), **options) as server:
        server.url = server.wait_for_output(r"is at (\S+)")[1]
        assert requests.get(f"{server.url}/healthz", timeout=60).ok
        yield server
