"""Plays blocks on several cores. The referee is Python, so each core needs a process.

`ProcessPoolExecutor` runs the processes. It cannot stop a task that has begun, and its workers
outlive a parent that is killed. So each worker also watches a pipe, which closes in both cases.
"""

import _thread
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, Self, TypeVar

from raurau_sandbox import Outage, Sandbox, SandboxOptions, open_sandbox
from raurau_sandbox.referee.block import BlockRunner, play_blocks

if TYPE_CHECKING:
    from multiprocessing.connection import Connection
    from multiprocessing.synchronize import Semaphore

_MAX_WORKERS_ON_WINDOWS = 61
_WORKER_ENVIRONMENT = {
    "PYTHONSAFEPATH": "1",  # or an author's queue.py in the working folder would hide Python's own
    "PYTHONWARNINGS": "ignore:resource_tracker",  # it warns as it tidies up after a killed parent
}

Task = TypeVar("Task")
Item = TypeVar("Item")
Play = Callable[[Sandbox, list[Task], Callable[[], object], list[list[Item]]], object]
"""Like `play_blocks`, it appends a list for each task, which an interruption may cut short."""


class CtrlC:
    """While it is entered, a first Ctrl-C only ends the playing, so that the games are kept."""

    def __init__(self) -> None:
        self.pressed = False
        self.breaks_in = False  # set while this process itself waits for a bot

    def __enter__(self) -> Self:
        self._usual = signal.getsignal(signal.SIGINT)
        if self._usual is signal.default_int_handler:  # a background job ignores the signal
            signal.signal(signal.SIGINT, self._on_signal)
        return self

    def __exit__(self, *_: object) -> None:
        signal.signal(signal.SIGINT, self._usual)

    def _on_signal(self, *_: object) -> None:
        self.pressed = True
        signal.signal(signal.SIGINT, self._usual)
        if self.breaks_in:
            raise KeyboardInterrupt


def _play_here(
    play: Play[Task, Item],
    sandbox: Sandbox,
    task: Task,
    on_game: Callable[[], object],
    ctrl_c: CtrlC,
) -> list[Item]:
    played: list[list[Item]] = []
    try:
        ctrl_c.breaks_in = True
        if not ctrl_c.pressed:
            play(sandbox, [task], on_game, played)
        ctrl_c.breaks_in = False
    except KeyboardInterrupt:
        if not ctrl_c.pressed:
            raise
    return played[0] if played else []


def block_pool(
    sandbox: Sandbox, cores: int, on_game: Callable[[], object], ctrl_c: CtrlC | None = None
) -> AbstractContextManager[BlockRunner]:
    """A runner for `play_matches`. After `ctrl_c`, a block has only the games finished by then."""
    return task_pool(sandbox, cores, on_game, play_blocks, ctrl_c)


@contextmanager
def task_pool(
    sandbox: Sandbox,
    cores: int,
    on_game: Callable[[], object],
    play: Play[Task, Item],
    ctrl_c: CtrlC | None = None,
) -> Iterator[Callable[[Iterable[Task]], Iterable[list[Item]]]]:
    """Does tasks by `play`, in order. However it is left, no worker and no bot keeps running."""
    stop = ctrl_c or CtrlC()
    if cores == 1:
        yield lambda tasks: (_play_here(play, sandbox, task, on_game, stop) for task in tasks)
        return
    from concurrent.futures import ProcessPoolExecutor  # slow to import

    if sys.platform == "win32":
        cores = min(cores, _MAX_WORKERS_ON_WINDOWS)
    spawn = multiprocessing.get_context("spawn")  # the only start method that every system has
    stop_reader, stop_writer = spawn.Pipe(duplex=False)
    with _starting_processes():
        games_played = spawn.Semaphore(0)  # a counter: workers raise it, and we take from it
        executor = ProcessPoolExecutor(cores, spawn, _start_worker, (stop_reader, games_played))

    def run(tasks: Iterable[Task]) -> Iterator[list[Item]]:
        tasks, futures = iter(tasks), deque[Future[list[Item]]]()
        while not stop.pressed:
            # A task is submitted only when a core is free, so that it knows who is benched by then.
            running = [future for future in futures if not future.done()]
            for task in islice(tasks, cores - len(running)):
                with _starting_processes():
                    running.append(
                        executor.submit(_play, play, sandbox.name, sandbox.options, task)
                    )
                futures.append(running[-1])
            if not futures:
                return
            wait(running, timeout=0.1, return_when=FIRST_COMPLETED)
            while games_played.acquire(block=False):
                on_game()
            while futures and futures[0].done():
                yield futures.popleft().result()
        stop_writer.close()
        yield from (future.result() for future in futures)
        yield from ([] for _ in tasks)

    try:
        yield run
    except BrokenExecutor:
        raise Outage("a referee's process was killed, perhaps for lack of memory") from None
    finally:
        with _ctrl_c_ignored(), stop_reader:
            stop_writer.close()
            executor.shutdown(cancel_futures=True)


@contextmanager
def _starting_processes() -> Iterator[None]:
    """New processes inherit this environment, and ignore Ctrl-C while they import."""
    before = {name: os.environ.get(name, "") for name in _WORKER_ENVIRONMENT}  # empty is as unset
    os.environ.update(_WORKER_ENVIRONMENT)
    try:
        with _ctrl_c_ignored():
            yield
    finally:
        os.environ.update(before)


@contextmanager
def _ctrl_c_ignored() -> Iterator[None]:
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


# The rest runs in the workers.

_games_played: "Semaphore"
_playing, _stopping = threading.Lock(), threading.Event()
_open_once = cache(open_sandbox)


def _start_worker(stop_reader: "Connection", games_played: "Semaphore") -> None:
    global _games_played
    _games_played = games_played
    signal.signal(signal.SIGINT, _on_signal)
    signal.signal(signal.SIGTERM, _on_signal)
    threading.Thread(target=_watch_parent, args=(stop_reader,), daemon=True).start()


def _play(play: Play[Task, Item], kind: str, options: SandboxOptions, task: Task) -> list[Item]:
    played: list[list[Item]] = []
    try:
        with suppress(KeyboardInterrupt), _playing:
            if not _stopping.is_set():
                play(_open_once(kind, options), [task], _games_played.release, played)
    except SystemExit:  # the executor would catch it, and wait for another task
        os._exit(1)
    return played[0] if played else []


def _on_signal(number: int, _: object) -> None:
    """Abandon the block by an exception, which stops its bots. Ctrl-C is left to the parent."""
    if number == signal.SIGTERM or (_stopping.is_set() and _playing.locked()):
        for each in (signal.SIGINT, signal.SIGTERM):  # a second would break into the clean-up
            signal.signal(each, lambda *_: None)
        raise SystemExit if number == signal.SIGTERM else KeyboardInterrupt


def _watch_parent(stop_reader: "Connection") -> None:
    """Abandon the block when the pipe closes. If the parent has died, exit as well."""
    multiprocessing.connection.wait([stop_reader])
    _stopping.set()
    _thread.interrupt_main()
    if parent := multiprocessing.parent_process():
        parent.join()
    with _playing:
        os._exit(1)
