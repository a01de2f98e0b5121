"""One bot at the table: its process, its clock and its log, over the games of a block."""

from contextlib import suppress
from selectors import BaseSelector

from raurau import Game, Move, Rules
from raurau.runtime import wire
from raurau.runtime.wire import Message
from raurau_sandbox.isolation.base import Process, Sandbox
from raurau_sandbox.isolation.errors import Fault, Outage
from raurau_sandbox.referee.clock import Clock, stopwatch_for
from raurau_sandbox.referee.connection import TICK, Connection, listen
from raurau_sandbox.referee.reports import Journal
from raurau_sandbox.referee.requests import ModuleRequests, PythonRequests, module_settings
from raurau_sandbox.uploads.bundle import Bundle

# Seconds that a sandbox may take to start, before any of the bot's code has run.
_STARTUP_LIMIT = 60.0
_TRACEBACK_SECONDS = 0.5
_COMPILING_HINT = " That was before its first read, and compiling counts: make the module smaller."
_LONGEST_ERROR = 3000  # room for a list of parameters
_REASONS = {"crash": "crashed", "memory": "ran out of memory", "illegal": "made an illegal move"}


class Seat:
    """The referee's handle on one bot.

    Each `ask_` method sends a request, and `answer` waits for the reply. All may raise `Fault`.
    """

    def __init__(
        self, sandbox: Sandbox, bundle: Bundle, clock: Clock, selector: BaseSelector
    ) -> None:
        self._sandbox, self._bundle, self._clock, self._selector = sandbox, bundle, clock, selector
        self._process: Process | None = None
        self._stopping: list[Process] = []
        self._connection: Connection | None = None
        self.is_loaded = False
        self.journal = Journal()

    @property
    def is_started(self) -> bool:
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
        """Wait until the sandbox is locked down. No bot code has run, so a failure is an outage."""
        assert self._process and self._connection
        waited = 0.0
        try:
            while self._connection.reply() is None:
                waited += listen(self._selector)
                if waited > _STARTUP_LIMIT:
                    raise Outage(f"a sandbox did not start within {_STARTUP_LIMIT:.0f} s")
        except Fault as fault:
            last_line = self._connection.take_log().strip().rpartition("\n")[2]
            raise Outage(f"a sandbox failed to start: {last_line or fault.error}") from None
        self._stopwatch = stopwatch_for(self._process, self._clock)

    def ask_to_load(self, rules: Rules, seed: int) -> None:
        self._stopwatch.reset(self._clock.start)
        self._is_compiling = self._bundle.is_module
        request = {"do": "load", "entry": self._bundle.entry, "seed": seed}
        if self._bundle.is_module:
            request["module"] = module_settings(self._bundle, self._sandbox.options.memory_mb)
        else:
            request |= {"rules": rules.to_dict(), "sim": self._bundle.uses_sim}
        self._ask(wire.members(request))
        self.is_loaded = True

    def unload(self) -> None:
        """Have the bot loaded anew for its next game. Only a Python bot can keep its process."""
        self.is_loaded = False
        if self._bundle.is_module:
            self.stop()

    def ask_for_params(self) -> None:
        self._ask(wire.members({"do": "params"}))

    def ask_to_start(self, game: Game, seat: int, seed: int) -> None:
        self._stopwatch.reset(self._clock.per_game)
        self._is_compiling = False
        self._requests = (ModuleRequests if self._bundle.is_module else PythonRequests)(game, seat)
        self._ask(self._requests.start(self._time_to_tell(self._clock.per_game), seed))

    def ask_to_choose(self) -> None:
        self.journal.decisions += 1
        self._ask(self._requests.choose(self._time_to_tell(self._stopwatch.grant_decision())))

    def _time_to_tell(self, seconds: float) -> float:
        """The bot's `view.time_left`, when it has so many seconds."""
        return seconds

    def move_of(self, reply: Message) -> Move:
        """The move in a reply. A legal one is looked up, which is quicker than parsing it."""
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
            seconds = max(self._stopwatch.reading - before, 0)  # an estimate may be corrected
            self.journal.add(move, seconds, note, self._connection.take_log())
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
                    fault.error += _COMPILING_HINT if self._is_compiling else ""
                    fault.traceback = self._traceback_at_timeout(connection)
                    raise
                waited = 0.0
            waited += listen(self._selector)
        if "fault" not in reply:  # report a crash as a crash, even if it came late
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
        """Interrupt a bot that has timed out, and return its traceback if that comes at once."""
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
        self.is_loaded = False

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
