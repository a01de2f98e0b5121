"""house:master and BOTs as opponents in `raurau.play` and `gym_env`, which find this by name."""

import os
import sys
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from selectors import DefaultSelector
from typing import Any

from raurau import Event, Game, View
from raurau.runtime.driver import Decision, Driver
from raurau.runtime.opponents import BotDriver
from raurau.runtime.wire import Message
from raurau_sandbox.isolation.choice import open_sandbox
from raurau_sandbox.isolation.errors import Fault
from raurau_sandbox.referee.block import start_sandboxes
from raurau_sandbox.referee.clock import Clock
from raurau_sandbox.referee.seat import Seat
from raurau_sandbox.uploads.bundle import Bundle
from raurau_sandbox.uploads.errors import BundleError, show
from raurau_sandbox.uploads.house import HOUSE_BOTS
from raurau_sandbox.uploads.params import split_params
from raurau_sandbox.uploads.reader import read_bot

_NO_CLOCK = Clock(per_game=10**9, start=10**9, idle=10**9)


class BotFailed(RuntimeError):
    """A BOT crashed or broke the protocol. The message has its traceback."""


def driver_for(name: str, current_game: Callable[[], Game]) -> BotDriver:
    if house_bot := HOUSE_BOTS.get(f"house:{name.removeprefix('house:')}"):
        return Driver(house_bot.new())
    source = split_params(name)[0]
    if source not in HOUSE_BOTS and not os.path.lexists(source):
        raise BundleError(
            f"A bot is one of {', '.join(HOUSE_BOTS)}, or the path of a file or folder. "
            f"There is no {show(name)}."
        )
    return ProcessDriver(name, read_bot(name), current_game)


class _UntimedSeat(Seat):
    """A seat that never runs out of time.

    It is always told that it has a usual game's, so that a bot which spends a share of its clock
    neither thinks for ever nor depends on the machine's load.
    """

    def _time_to_tell(self, seconds: float) -> float:
        return Clock.per_game


class ProcessDriver:
    """Runs a BOT in an unconfined process of its own, which keeps its modules apart from ours.

    The process starts when it is first needed, so a copy of this starts another.
    """

    def __init__(self, name: str, bundle: Bundle, current_game: Callable[[], Game]) -> None:
        self._name, self._bundle, self._current_game = name, bundle, current_game
        self._seat: Seat | None = None
        self._number = self._seed = 0

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_seat": None, "_stop": None}

    def start(self, view: View, seed: int) -> None:
        self._number, self._seed = view.seat, seed
        with self._running(new_game=True):
            pass

    def decide(self, view: View) -> Decision:
        with self._running() as seat:
            seat.ask_to_choose()
            reply = self._answer(seat)
            return Decision(
                seat.move_of(reply), reply.get("call") is not False, reply.get("note", "")
            )

    def finish(self, seat: int, history: Sequence[Event], places: Sequence[int]) -> None:
        with self._running() as process:
            process.ask_to_end(tuple(places))
            self._answer(process)

    def close(self) -> None:
        if self._seat:
            self._seat = None
            self._stop()

    @contextmanager
    def _running(self, new_game: bool = False) -> Iterator[Seat]:
        """The bot's seat, in the current game. Any error stops it, as a reply may be under way."""
        try:
            seat, is_new = self._seat or self._launch(), new_game or not self._seat
            self._seat = seat
            if is_new:
                seat.ask_to_start(self._current_game(), self._number, self._seed)
                self._answer(seat)
            yield seat
        except BaseException as error:
            self._seat = None
            self._stop()
            if isinstance(error, Fault):
                said = f"{self._name} {error.reason}. {error.error}\n{error.traceback}"
                raise BotFailed(said.strip()) from None
            raise

    def _launch(self) -> Seat:
        cleanup = ExitStack()
        self._stop = weakref.finalize(self, cleanup.close)
        sandbox = cleanup.enter_context(open_sandbox("none"))
        selector = cleanup.enter_context(DefaultSelector())
        seat = _UntimedSeat(sandbox, self._bundle, _NO_CLOCK, selector)
        cleanup.callback(seat.wait_stopped)
        cleanup.callback(seat.stop)
        start_sandboxes([seat])
        seat.ask_to_load(self._current_game().rules, self._seed)
        self._answer(seat)
        return seat

    def _answer(self, seat: Seat) -> Message:
        try:
            return seat.answer(0)
        finally:
            sys.stdout.write("".join(remark.log for remark in seat.journal.end_game().remarks))
