"""The bot's end of the wire: the program that runs in a sandbox."""

import _thread
import faulthandler
import io
import os
import site
import sys
from collections.abc import Callable
from importlib import import_module
from itertools import count
from pathlib import Path
from types import ModuleType
from typing import Any, BinaryIO, NoReturn

from raurau.runtime import wire
from raurau.runtime.wire import Message

_THREAD_STACK_BYTES = 8 << 20


class _Log(io.FileIO):
    """Where `print` goes. It is not buffered, so a bot that hangs has lost none of its lines."""

    used = False

    def write(self, data: Any) -> int:
        self.used = True
        return super().write(data)

    def mark(self) -> None:
        super().write(wire.LOG_MARK)
        self.used = False


def load_player() -> ModuleType:
    """Import only the player that is needed: the engine and wasmtime are both slow to load."""
    is_module = wire.MODULE_FLAG in sys.argv
    return import_module("raurau.runtime.wasi.player" if is_module else "raurau.runtime.player")


def serve(confine: Callable[[], None]) -> NoReturn:
    """Unpack a bot into the working directory, call `confine`, and answer until the wire closes."""
    player = load_player()
    _hide_the_hosts_size()
    requests, replies, log = _redirect_standard_streams()
    root = Path.cwd()
    bundle = wire.decode(requests.readline())
    _unpack(bundle["files"], requests, root)
    confine()
    numbers = count()

    def exchange(reply: Message) -> bytes:
        """Send a reply, and wait for the next request."""
        reply["id"] = next(numbers)
        if log.used:
            log.mark()
            reply["logged"] = True
        replies.write(wire.encode_reply(reply))
        replies.flush()
        # When the wire closes, exit without waiting for the bot's threads and exit handlers.
        return requests.readline() or os._exit(0)

    sys.exit(player.serve_bot(exchange, root, bundle))


def _hide_the_hosts_size() -> None:
    """Keep a bot's threads within its limits on any host, however many cores that has."""
    vars(os).update(
        cpu_count=lambda: 1, process_cpu_count=lambda: 1, sched_getaffinity=lambda _: {0}
    )
    _thread.stack_size(_THREAD_STACK_BYTES)  # the default is the host's `ulimit -s`


def _redirect_standard_streams() -> tuple[BinaryIO, BinaryIO, _Log]:
    """Move the referee's messages off descriptors 0 and 1, which `input` and `print` use."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    log = _Log(os.dup(2), "w")
    # Two wrappers, since a bot may close or replace one of them.
    sys.stdout, sys.stderr = (
        io.TextIOWrapper(log, "utf-8", "backslashreplace", write_through=True) for _ in range(2)
    )
    log.close = lambda: None  # type: ignore[method-assign]
    sys.breakpointhook = lambda *_, **__: print("breakpoint() stops only under `raurau debug`")
    site.setquit()
    faulthandler.enable(2)
    return requests, replies, log


def _unpack(files: list[tuple[str, int]], contents: BinaryIO, root: Path) -> None:
    for name, size in files:
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            for done in range(0, size, 1 << 20):
                file.write(contents.read(min(size - done, 1 << 20)))
