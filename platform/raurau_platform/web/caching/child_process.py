"""Another Python that computes for the site, so that no page waits for the GIL meanwhile.

A `ProcessPoolExecutor` would outlive a killed site, and would hold up one that is stopping.
"""

import os
import pickle
import subprocess
import sys
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import IO, Any

from raurau_platform.core.errors import Refused

# Pages go first, then checks and runs, then this, and then matches.
_NICENESS = 5


class ChildFailed(Exception):
    """The child hit an error, or was killed."""


class ChildProcess:
    """It starts at the first call, and ends with this process at the latest. For one thread."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def call(self, function: Callable[[], Any]) -> Any:
        """The result of a function that can be pickled. Its refusals are raised here."""
        if self._process is None or self._process.poll() is not None:
            self.close()
            self._process = _start()
        assert self._process.stdin and self._process.stdout
        try:
            pickle.dump(function, self._process.stdin)
            self._process.stdin.flush()
            answer = pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.close()
            raise ChildFailed("It ended without an answer.") from None
        if isinstance(answer, Exception):
            raise answer
        return answer

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                process.kill()


def _start() -> subprocess.Popen[bytes]:
    command = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"]
    # In a session of its own, where Ctrl-C does not reach it.
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, start_new_session=True)


def serve() -> None:
    """Be the child. It keeps reading while it computes, and so ends as soon as its parent does."""
    os.nice(_NICENESS)
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    computer = ThreadPoolExecutor(1)
    with suppress(EOFError):
        while True:
            computer.submit(_answer, pickle.load(sys.stdin.buffer), answers)
    os._exit(0)


def _answer(function: Callable[[], Any], answers: IO[bytes]) -> None:
    try:
        answer = pickle.dumps(function())
    except Refused as refusal:
        answer = pickle.dumps(refusal)
    except Exception:
        answer = pickle.dumps(ChildFailed(traceback.format_exc()))
    answers.write(answer)
    answers.flush()
