"""A Python bot in its process: it answers the referee's requests by running the author's code."""

import signal
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from raurau.errors import IllegalMove, NotationError
from raurau.params import params_of, report_params
from raurau.rules import Rules
from raurau.runtime import loader, wire
from raurau.runtime.driver import Driver
from raurau.runtime.wire import Message
from raurau.runtime.wire_views import ViewReader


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
        if hasattr(self, "_driver"):  # a check or a run loads the bot anew for each block
            loader.forget_modules(sys.modules, self._root)
        self._rules = Rules.from_dict(request["rules"])
        if request["sim"]:  # now, or an import inside `choose` would use up a game's clock
            with suppress(ImportError):
                import_module("raurau.sim")
        loader.seed_generators(request["seed"])
        bot_class = loader.load_class(self._root, loader.EntryPoint(*request["entry"]))
        self._driver = Driver(bot_class())
        return {}

    def params(self, request: Message) -> Message:
        return report_params(params_of(type(self._driver.bot)))

    def start(self, request: Message) -> Message:
        self._views = ViewReader(self._rules)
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


def serve_bot(exchange: wire.Exchange, root: Path, bundle: Message) -> NoReturn:
    loader.restrict_imports()
    if bundle["numpy"]:
        import_module("numpy.random")  # now, so that it is seeded and the bot does not pay for it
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


def _failure(error: BaseException, root: Path) -> Message:
    text = loader.own_traceback(error, root)
    cause, cure = "crash", ""
    if isinstance(error, MemoryError):
        cause = "memory"
    elif isinstance(error, IllegalMove | NotationError) and not text.startswith("Traceback"):
        cause = "illegal"  # raised by us about the bot's answer, not within the bot's own search
    else:
        with suppress(Exception):  # the traceback must get out, whatever the bot has broken
            cure = import_module("raurau.runtime.cures").cure_for(error, root)
    return {
        "fault": cause,
        "error": ". ".join(filter(None, [loader.error_summary(error, root), cure])),
        "traceback": text[-wire.LONGEST_TRACEBACK :],
    }
