"""One bot at the table: its process, its clock and its log, over the games of a block."""

from contextlib import suppress
from selectors import BaseSelector

from raurau import Game, Move, Rules, wire
from raurau.wire import Message
from raurau_sandbox.isolation.base import Process, Sandbox
from raurau_sandbox.isolation.errors import Fault, Outage
from raurau_sandbox.referee.clock import Clock, Stopwatch
from raurau_sandbox.referee.connection import TICK, Connection, listen
from raurau_sandbox.referee.reports import Journal
from raurau_sandbox.referee.requests import ModuleRequests, PythonRequests, module_settings
from raurau_sandbox.uploads.bundle import Bundle

# How long our own code may take to come up in a sandbox, before any of the bot's has run.
_STARTUP_LIMIT = 60.0
_TRACEBACK_SECONDS = 0.5
_COMPILING_COUNTS = (
    " That was before its first read, and compiling counts: make the module smaller."
)
_LONGEST_ERROR = 3000  # room for a list of parameters
_REASONS = {"crash": "crashed", "memory": "ran out of memory", "illegal": "made an illegal move"}


class Seat:
    """The `ask` methods send a request, and `answer` awaits the reply. Any may raise `Fault`."""

    def __init__(
        self, sandbox: Sandbox, bundle: Bundle, clock: Clock, selector: BaseSelector
    ) -> None:
        self._sandbox, self._bundle, self._clock, self._selector = sandbox, bundle, clock, selector
        self._process: Process | None = None
        self._stopping: list[Process] = []
        self._connection: Connection | None = None
        self.journal = Journal()

    @property
    def is_ready(self) -> bool:
        return self._connection is not None

    def launch(self) -> None:
        if not self._process:
            self._process = self._sandbox.process(self._bundle)
            self._process.start()

    def send_files(self) -> None:
        assert self._process
        self._process.wait_started()
        self._connection = Connection(self._process, self._selector)
        files = self._bundle.files
        sizes = [[name, len(data)] for name, data in files.items()]
        request = {"do": "unpack", "files": sizes, "numpy": self._bundle.uses_numpy}
        self._connection.send(wire.members(request), b"".join(files.values()))

    def wait_confined(self) -> None:
        """None of the bot's code has run before this returns, so any failure is ours."""
        assert self._process and self._connection
        waited = 0.0
        try:
            while self._connection.reply() is None:
                waited += listen(self._selector)
                if waited > _STARTUP_LIMIT:
                    raise Outage(f"a sandbox did not start within {_STARTUP_LIMIT:.0f} s")
        except Fault as fault:
            said = self._connection.take_log().strip().rpartition("\n")[2]
            raise Outage(f"a sandbox failed to start: {said or fault.error}") from None
        self._stopwatch = Stopwatch(self._process, self._clock)

    def ask_to_load(self, rules: Rules, seed: int) -> None:
        self._stopwatch.reset(self._clock.start)
        self._is_compiling = self._bundle.is_module
        request = {"do": "load", "entry": self._bundle.entry, "seed": seed}
        if self._bundle.is_module:
            request["module"] = module_settings(self._bundle, self._sandbox.options.memory_mb)
        else:
            request |= {"rules": rules.to_dict(), "sim": self._bundle._uses_sim}
        self._ask(wire.members(request))

    def ask_for_params(self) -> None:
        self._ask(wire.members({"do": "params"}))

    def ask_to_start(self, game: Game, seat: int, seed: int) -> None:
        self._stopwatch.reset(self._clock.per_game)
        self._is_compiling = False
        self._requests = (ModuleRequests if self._bundle.is_module else PythonRequests)(game, seat)
        self._ask(self._requests.start(self._clock.per_game, seed))

    def ask_to_choose(self) -> None:
        self.journal.decisions += 1
        self._ask(self._requests.choose(self._stopwatch.grant_decision()))

    def move_of(self, reply: Message) -> Move:
        """The engine's own object where there is one, since that is the quickest to apply."""
        text, sent = reply.get("move", ""), self._requests.writer
        return (
            sent.moves[sent.move_texts.index(text)] if text in sent.move_texts else Move.parse(text)
        )

    def ask_to_end(self, places: tuple[int, ...]) -> None:
        self._ask(self._requests.end(places))

    def _ask(self, request: str) -> None:
        assert self._connection
        self._stopwatch.asked()
        self._connection.send(request)

    def answer(self, move: int) -> Message:
        """Wait for the reply, and put what came with it in the journal under this move."""
        assert self._connection
        before, note = self._stopwatch.reading, ""
        try:
            reply = self._wait(self._connection)
            note = _text(reply, "note", wire.LONGEST_NOTE) if "note" in reply else ""
        finally:
            self.journal.add(
                move, self._stopwatch.reading - before, note, self._connection.take_log()
            )
        if "fault" in reply:
            raise _reported_fault(reply)
        return reply

    def _wait(self, connection: Connection) -> Message:
        waited = 0.0
        while (reply := connection.reply()) is None:
            if waited >= TICK:
                try:
                    self._check_time(waited)
                except Fault as fault:
                    fault.error += _COMPILING_COUNTS * self._is_compiling
                    fault.traceback = self._traceback_at_timeout(connection)
                    raise
                waited = 0.0
            waited += listen(self._selector)
        if "fault" not in reply:  # a traceback says more than the time that it took to write
            self._check_time(waited)
        return reply

    def _check_time(self, waited: float) -> None:
        self._stopwatch.waited(waited)
        if self._stopwatch.overslept:
            assert self._process
            self._process.check_healthy()
            raise Fault(
                "timeout",
                "slept or hung",
                f"It kept the referee waiting for over {self._clock.idle:g} s without computing.",
            )

    def _traceback_at_timeout(self, connection: Connection) -> str:
        """The traceback of a bot that has lost on time, if it gives one at once."""
        assert self._process
        self._process.interrupt()
        waited = 0.0
        with suppress(Fault, Outage):  # the verdict stands, whatever happens now
            while waited < _TRACEBACK_SECONDS:
                if reply := connection.reply():
                    return _text(reply, "traceback", wire.LONGEST_TRACEBACK)
                waited += listen(self._selector)
        return ""

    def stop(self) -> None:
        if self._connection:
            self._connection.close()
        if self._process:
            self._process.stop()
            self._stopping.append(self._process)
        self._process = self._connection = None

    def wait_stopped(self) -> None:
        while self._stopping:
            self._stopping.pop().wait_stopped()


def _text(reply: Message, key: str, longest: int) -> str:
    value = reply.get(key)
    return value[:longest] if isinstance(value, str) else ""


def _reported_fault(reply: Message) -> Fault:
    cause = _text(reply, "fault", 20)
    cause = cause if cause in _REASONS else "crash"
    traceback = _text(reply, "traceback", wire.LONGEST_TRACEBACK)
    return Fault(cause, _REASONS[cause], _text(reply, "error", _LONGEST_ERROR), traceback)
