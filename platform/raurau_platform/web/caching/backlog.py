"""Results that take seconds of CPU. They are worked out in the background, and cached as JSON."""

import json
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from dataclasses import asdict, dataclass, field
from queue import Empty, SimpleQueue
from typing import Any

from flask import current_app
from flask.ctx import AppContext

from raurau_platform.web.caching.child_process import ChildProcess
from raurau_platform.web.caching.files import CachedFile
from raurau_platform.web.caching.folder import file_lock

MAX_WAITING = 64
# A task is dropped if nobody has asked for it for so long. And a result is good for so long even
# if its subject has changed, or a subject that keeps changing would never get one.
_RECENT_SECONDS = 60
# The child process is kept for so long after the last task, since starting it takes a second.
_IDLE_SECONDS = 300


class BacklogFull(Exception):
    pass


@dataclass(eq=False)
class Task:
    file: CachedFile
    work: Callable[[], Any]
    context: AppContext = field(default_factory=lambda: current_app.app_context())
    result: Future[Any] = field(default_factory=Future)
    asked_at: float = field(default_factory=time.monotonic)

    @property
    def is_wanted(self) -> bool:
        return time.monotonic() < self.asked_at + _RECENT_SECONDS


class Backlog:
    """One process's tasks of one kind. A machine works on one task of each kind at a time."""

    def __init__(self, kind: str) -> None:
        self._kind = kind
        # Oldest first. One that has ended stays until it is collected.
        self._tasks: dict[str, Task] = {}
        self._waiting = SimpleQueue[Task]()
        self._guard = threading.Lock()
        self._thread: threading.Thread | None = None

    def find(self, file: CachedFile) -> Task | None:
        """The task for any version of this file. One that has failed is found only once."""
        with self._guard:
            task = self._tasks.get(file.name)
            if task is None or (task.result.done() and not task.is_wanted):
                return None
            if not task.result.done():
                task.asked_at = time.monotonic()
            elif task.result.exception():
                del self._tasks[file.name]
            return task

    def add(self, file: CachedFile, work: Callable[[], Any]) -> Task:
        """Queue `work`, which must be fit for pickling and return JSON data or dataclasses."""
        with self._guard:
            self._tasks = {
                name: task
                for name, task in self._tasks.items()
                if task.is_wanted or not task.result.done()
            }
            if file.name not in self._tasks:
                if sum(not task.result.done() for task in self._tasks.values()) >= MAX_WAITING:
                    raise BacklogFull
                self._tasks[file.name] = Task(file, work)
                self._waiting.put(self._tasks[file.name])
            if self._thread is None:  # not sooner, since the site's processes are forked
                self._thread = threading.Thread(target=self._work_for_ever, daemon=True)
                self._thread.start()
            return self._tasks[file.name]

    def tasks_ahead(self, task: Task) -> int:
        with self._guard:
            unfinished = [each for each in self._tasks.values() if not each.result.done()]
        return unfinished.index(task) if task in unfinished else 0

    def _work_for_ever(self) -> None:
        child = ChildProcess()
        while True:
            try:
                self._finish(self._waiting.get(timeout=_IDLE_SECONDS), child)
            except Empty:
                child.close()

    def _finish(self, task: Task, child: ChildProcess) -> None:
        with self._guard:
            if not task.is_wanted:
                del self._tasks[task.file.name]
                return
        try:
            with task.context:
                result = self._work_out(task, child)
        except Exception as error:
            task.result.set_exception(error)
        else:
            task.asked_at = time.monotonic()
            task.result.set_result(result)

    def _work_out(self, task: Task, child: ChildProcess) -> Any:
        """On a full disk there is no lock and no file, and the task alone holds the result."""
        with ExitStack() as cleanup:
            with suppress(OSError):
                cleanup.enter_context(file_lock(f"backlog-{self._kind}"))
            if (result := cached_result(task.file)) is not None:  # by another process
                return result
            data = json.dumps(child.call(task.work), default=asdict).encode()
            with suppress(OSError):
                task.file.write(lambda file: file.write(data))
            return json.loads(data)


def cached_result(file: CachedFile) -> Any:
    """What a task has stored for this file, or None."""
    with suppress(OSError):
        return json.loads(file.path_or_recent(_RECENT_SECONDS).read_bytes())
    return None
