"""Starts `parser_process.py`, and keeps it for the next request.

Starting Python costs ten times what parsing a bot does, and the editor asks at each pause in the
typing.
"""

import json
import os
import subprocess
import sys
import weakref
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

_PROGRAM = Path(__file__).with_name("parser_process.py")
# After a larger request a parser is ended, since it would keep the memory that it took.
_MAX_BYTES_TO_REUSE = 200_000


class _Parser:
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-I", "-S", "-W", "ignore", str(_PROGRAM)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=_PROGRAM.anchor,  # Windows cannot delete a folder that a process is in
        )
        self.stop = weakref.finalize(self, _stop, self.process)


# By process id, because a forked process must not share its parent's pipes.
_idle = defaultdict[int, list[_Parser]](list)


@contextmanager
def parsing(texts: list[str], cpu_seconds: float) -> Iterator[IO[bytes]]:
    """Give the stream of answers. Read a line for each text, or raise an exception."""
    parser, request = _take_parser(), json.dumps([cpu_seconds, texts]).encode() + b"\n"
    requests, answers = parser.process.stdin, parser.process.stdout
    assert requests and answers
    try:
        requests.write(request)
        requests.flush()
        yield answers
    except BaseException:
        parser.stop()
        raise
    if len(request) > _MAX_BYTES_TO_REUSE:
        parser.stop()
    else:
        _idle[os.getpid()].append(parser)


def _take_parser() -> _Parser:
    with suppress(IndexError):
        while True:
            if (parser := _idle[os.getpid()].pop()).process.poll() is None:
                return parser
    return _Parser()


def _stop(process: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError), process:  # closing its input fails if a request is unsent
        process.kill()
