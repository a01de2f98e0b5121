"""Plays blocks on several cores. The referee is Python, so each core needs a process."""

import _thread
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, wait
from typing import cast

from raurau_sandbox import (
    Block,
    BlockResult,
    MatchSpec,
    Outage,
    Sandbox,
    SandboxOptions,
    SandboxUnavailable,
    open_sandbox,
    play_block,
)

Task = tuple[MatchSpec, Block]
OnGame = Callable[[], object]
PlayBlocks = Callable[[Iterable[Task]], Iterator[BlockResult]]

# The one start method that every system has.
_SPAWN = multiprocessing.get_context("spawn")
_MOST_ON_WINDOWS = 60  # it cannot wait for more pipes at once


@contextmanager
def playing(
    sandbox: Sandbox, tasks: Iterable[Task], cores: int, on_game: OnGame
) -> Iterator[Iterator[BlockResult]]:
    """The results in the order of the tasks, which are read only as cores become free.

    Leave early to stop. However it is left, no process of a referee or a bot remains.
    """
    with referees(sandbox, cores, on_game) as play:
        yield play(tasks)


@contextmanager
def referees(sandbox: Sandbox, cores: int, on_game: OnGame) -> Iterator[PlayBlocks]:
    """As `playing`, for one lot of tasks after another. Take all of a lot before the next."""
    if cores == 1:
        yield lambda tasks: (play_block(sandbox, spec, block, on_game) for spec, block in tasks)
        return
    if sys.platform == "win32":
        cores = min(cores, _MOST_ON_WINDOWS)
    pool = _Pool(sandbox, cores, on_game)
    try:
        yield pool.results
    finally:
        pool.close()


class _Pool:
    def __init__(self, sandbox: Sandbox, cores: int, on_game: OnGame) -> None:
        self._sandbox, self._cores, self._on_game = sandbox, cores, on_game
        # Nothing is ever sent on this pipe. It closes when we stop or die, and the referees follow.
        self._lifeline, self._held_end = _SPAWN.Pipe(duplex=False)
        self._processes: list[multiprocessing.process.BaseProcess] = []
        self._idle: list[Connection] = []
        self._busy: dict[Connection, int] = {}
        self._done: dict[int, BlockResult] = {}

    def results(self, tasks: Iterable[Task]) -> Iterator[BlockResult]:
        waiting, due = enumerate(tasks), 0
        try:
            while self._hand_out(waiting):
                self._listen()
                while due in self._done:
                    yield self._done.pop(due)
                    due += 1
        except (EOFError, ConnectionError):
            raise Outage("a referee's process was killed, perhaps for lack of memory") from None

    def _hand_out(self, waiting: Iterator[tuple[int, Task]]) -> bool:
        """Give every free core a task, and say whether any is at work."""
        while len(self._busy) < self._cores and (numbered := next(waiting, None)):
            pipe = self._idle.pop() if self._idle else self._start_referee()
            self._busy[pipe], task = numbered
            pipe.send(task)
        return bool(self._busy)

    def _listen(self) -> None:
        for pipe in cast(list[Connection], wait(list(self._busy))):
            match pipe.recv():
                case BlockResult() as result:
                    self._done[self._busy.pop(pipe)] = result
                    self._idle.append(pipe)
                case Exception() as error:
                    raise error
                case _:
                    self._on_game()

    def _start_referee(self) -> Connection:
        ours, theirs = _SPAWN.Pipe()
        arguments = (self._sandbox.name, self._sandbox.options, theirs, self._lifeline)
        process = _SPAWN.Process(target=_referee, args=arguments)
        with _safe_path(), interrupts_ignored():  # the new process inherits both
            process.start()
            self._processes.append(process)
        theirs.close()
        return ours

    def close(self) -> None:
        with interrupts_ignored():
            for pipe in (self._held_end, self._lifeline, *self._idle, *self._busy):
                pipe.close()
            for process in self._processes:
                process.join()


@contextmanager
def _safe_path() -> Iterator[None]:
    """Or an author's queue.py in the working directory would hide Python's own from a referee."""
    before = os.environ.get("PYTHONSAFEPATH", "")  # to Python, empty is the same as unset
    os.environ["PYTHONSAFEPATH"] = "1"
    try:
        yield
    finally:
        os.environ["PYTHONSAFEPATH"] = before


@contextmanager
def interrupts_ignored() -> Iterator[None]:
    """Keeps Ctrl-C from breaking into a clean-up, or into the imports of a process started here."""
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _referee(kind: str, options: SandboxOptions, pipe: Connection, lifeline: Connection) -> None:
    """Play the tasks that come down the pipe. Send `None` after each game, then the result."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    threading.Thread(target=_leave_with, args=(lifeline,), daemon=True).start()
    with suppress(EOFError, ConnectionError):
        try:
            with open_sandbox(kind, options) as sandbox:
                while True:
                    spec, block = pipe.recv()
                    pipe.send(play_block(sandbox, spec, block, lambda: pipe.send(None)))
        except (Outage, SandboxUnavailable) as error:
            pipe.send(error)
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)


def _leave_with(lifeline: Connection) -> None:
    """Raise `SystemExit` in the main thread, which then stops its bots on the way out."""
    wait([lifeline])
    _thread.interrupt_main(signal.SIGTERM)
