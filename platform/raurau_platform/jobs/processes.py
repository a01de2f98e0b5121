"""Child processes: slots and the scheduler. They are restarted, and never outlive their parent."""

import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from functools import partial
from multiprocessing.process import BaseProcess
from typing import NoReturn

from raurau_platform.jobs.runner import Runner
from raurau_platform.jobs.scheduler import Scheduler
from raurau_platform.jobs.slots import match_slots
from raurau_platform.logs import DatabaseWatch, start_logging
from raurau_platform.settings import Settings
from raurau_platform.storage import schema  # noqa: F401 - a fresh process must know every table
from raurau_platform.storage.database import Database

log = logging.getLogger(__name__)

Role = Callable[[Settings], None]

_POLL_SECONDS = 0.1
_GRACE_SECONDS = 8


def run_scheduler(settings: Settings) -> None:
    scheduler = Scheduler(settings, Database.of(settings))
    if settings.redis_url:
        from raurau_platform.jobs.waking import Waker

        scheduler.duties.append((Waker(settings.redis_url).wake, 0.25))
    scheduler.run()


def run_slot(settings: Settings, lane: str) -> None:
    with Runner(settings, lane) as runner:
        if settings.redis_url:
            from raurau_platform.jobs.waking import consume

            # Celery's own handlers would wait for the match to end.
            consume(settings.redis_url, runner, on_ready=exit_on_signals)
            return
        while True:
            if not runner.run_one():
                time.sleep(_POLL_SECONDS)


def slot_roles(settings: Settings) -> dict[str, Role]:
    lanes = {"check": "check", **{f"match-{n + 1}": "match" for n in range(match_slots(settings))}}
    return {name: partial(run_slot, lane=lane) for name, lane in lanes.items()}


def exit_on_signals() -> None:
    """Turn the first Ctrl-C, SIGTERM or hang-up into SystemExit, so that cleaning up runs whole."""
    signals = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

    def leave(*_: object) -> NoReturn:
        for number in signals:
            signal.signal(number, signal.SIG_IGN)
        raise SystemExit(0)

    for number in signals:
        # Under nohup a hang-up is meant to be ignored.
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, leave)


class Supervisor:
    """Keeps one process running for each role while its `with` block lasts."""

    def __init__(self, settings: Settings, roles: dict[str, Role]) -> None:
        self._settings, self._roles = settings, roles
        self._children: dict[str, BaseProcess] = {}
        self._stopping = threading.Event()
        self._keeper = threading.Thread(target=self._keep_running, daemon=True)

    def __enter__(self) -> None:
        self._keeper.start()

    def __exit__(self, *error: object) -> None:
        self._stopping.set()
        self._keeper.join()
        for child in self._children.values():
            child.terminate()
        deadline = time.monotonic() + _GRACE_SECONDS
        for child in self._children.values():
            child.join(max(deadline - time.monotonic(), 0))
            child.kill()
            child.join()

    def _keep_running(self) -> None:
        spawn = multiprocessing.get_context("spawn")
        while not self._stopping.is_set():
            for name, role in self._roles.items():
                child = self._children.get(name)
                if child and child.is_alive():
                    continue
                if child:
                    log.warning(
                        "%s ended with code %s, and is started again.", name, child.exitcode
                    )
                child = spawn.Process(target=_child_main, args=(role, self._settings), name=name)
                child.start()
                self._children[name] = child
            self._stopping.wait(2)


def _child_main(role: Role, settings: Settings) -> None:
    os.setpgid(0, 0)  # Ctrl-C is for the parent, which then stops its children in good order
    exit_on_signals()
    start_logging(settings.verbose)
    threading.Thread(target=_follow_parent, daemon=True).start()
    with DatabaseWatch(log):
        role(settings)


def _follow_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(_GRACE_SECONDS)
        os.kill(os.getpid(), signal.SIGKILL)
