"""The bot's end of the wire: the program that runs in a sandbox."""

import faulthandler
import io
import os
import signal
import site
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO, NoReturn

from raurau import loader, wire
from raurau.driver import Driver
from raurau.errors import IllegalMove, NotationError
from raurau.rules import Rules
from raurau.wire import Message


class _Log(io.FileIO):
    """Where `print` goes. It is not buffered, so a bot that hangs has lost none of its lines."""

    used = False

    def write(self, data: Any) -> int:
        self.used = True
        return super().write(data)

    def mark(self) -> None:
        super().write(wire.LOG_MARK)
        self.used = False


class OutOfTime(BaseException):
    """Raised in a bot whose clock has run out, to show where it was."""

    __module__ = "builtins"


def _out_of_time(*_: object) -> NoReturn:
    raise OutOfTime("the bot was here when its time ran out")


class _Player:
    """Answers the requests that run the author's code. Each method is named after its request."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def load(self, request: Message) -> Message:
        self._rules = Rules.from_dict(request["rules"])
        if request["sim"]:  # now, or an import inside `choose` would use up a game's clock
            with suppress(ImportError):
                import_module("raurau.sim")
        loader.seed_generators(request["seed"])
        bot_class = loader.load_class(self._root, loader.EntryPoint(*request["entry"]))
        self._driver = Driver(bot_class())
        return {}

    def start(self, request: Message) -> Message:
        self._views = wire.ViewReader(self._rules)
        loader.seed_generators(request["seed"])
        self._driver.start(self._views.read(request["view"]), request["seed"])
        return {}

    def choose(self, request: Message) -> Message:
        move, call, note = self._driver.decide(self._views.read(request["view"]))
        reply: Message = {"move": str(move)}
        if not call:
            reply["call"] = False
        if note:
            reply["note"] = note[: wire.LONGEST_NOTE]
        return reply

    def end(self, request: Message) -> Message:
        view = self._views.read(request["view"])
        self._driver.finish(view.seat, view.history, request["places"])
        return {}


def serve(confine: Callable[[], None]) -> NoReturn:
    """Unpack a bot into the working directory, call `confine`, and answer until the wire closes."""
    requests, replies, log = _move_wire()
    root = Path.cwd()
    bundle = wire.decode(requests.readline())
    _unpack(bundle["files"], requests, root)
    confine()
    loader.restrict_imports()
    numbers = count()

    def exchange(reply: Message) -> bytes:
        """Send a reply, and wait for the next request."""
        reply["id"] = next(numbers)
        if log.used:
            log.mark()
            reply["logged"] = True
        replies.write(wire.encode_reply(reply))
        replies.flush()
        # Without waiting for the bot's threads and exit handlers.
        return requests.readline() or os._exit(0)

    if bundle["module"]:
        _serve_module(exchange, root)
    if bundle["numpy"]:
        import_module("numpy.random")  # now, so that it is seeded and the bot does not pay for it
    _serve_class(exchange, root)


def _serve_class(exchange: Callable[[Message], bytes], root: Path) -> NoReturn:
    if sys.platform != "win32":
        signal.signal(signal.SIGUSR1, _out_of_time)
    player = _Player(root)
    spare_memory = [bytes(4 << 20)]  # enough to write the traceback of a MemoryError
    reply: Message = {}
    while True:
        request = wire.decode(exchange(reply))
        try:
            reply = getattr(player, request["do"])(request)
        except BaseException as error:
            spare_memory.clear()
            reply = _failure(error, root)


def _serve_module(exchange: Callable[[Message], bytes], root: Path) -> NoReturn:
    from raurau.wasi.player import ModulePlayer  # before the first reply: its failure is ours

    def without_id(reply: Message) -> bytes:
        return exchange(reply).rpartition(b',"id":')[0] + b"}\n"

    load = wire.decode(exchange({}))
    failure = ModulePlayer(root / load["entry"][0], load["memory"], load["seed"], without_id).play()
    while True:
        exchange(failure)


def _move_wire() -> tuple[BinaryIO, BinaryIO, _Log]:
    """Take the wire off descriptors 0 and 1, where `input` and `print` would break it."""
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


def _failure(error: BaseException, root: Path) -> Message:
    text = loader.own_traceback(error, root)
    cause, cure = "crash", ""
    if isinstance(error, MemoryError):
        cause = "memory"
    elif isinstance(error, IllegalMove | NotationError) and not text.startswith("Traceback"):
        cause = "illegal"  # raised by us about the bot's answer, not within the bot's own search
    else:
        with suppress(Exception):  # the traceback must get out, whatever the bot has broken
            cure = import_module("raurau.cures").cure_for(error, root)
    return {
        "fault": cause,
        "error": ". ".join(filter(None, [loader.one_line(error, root), cure])),
        "traceback": text[-wire.LONGEST_TRACEBACK :],
    }
