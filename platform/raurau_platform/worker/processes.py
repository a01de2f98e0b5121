"""Child processes. They are restarted when they die, and never outlive their parent."""

import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Mapping
from functools import partial
from multiprocessing.process import BaseProcess

from raurau_platform.core.settings import Settings
from raurau_platform.storage.database import Database
from raurau_platform.storage.watch import DatabaseWatch
from raurau_platform.worker.capacity import sites_to_start, slots_to_start
from raurau_platform.worker.runner import Runner
from raurau_platform.worker.scheduler import Scheduler

log = logging.getLogger(__name__)

Role = Callable[[], None]

_POLL_SECONDS = 0.2
_GRACE_SECONDS = 8
# People go first, then their checks. A bot's clock does not count its wait for a core.
_NICENESS = {"check": 3, "match": 8}


def run_scheduler(settings: Settings) -> None:
    scheduler = Scheduler(settings, Database.of(settings))
    if settings.redis_url:
        from raurau_platform.worker.celery import Dispatcher

        scheduler.duties.append((Dispatcher(settings.redis_url).wake, 0.25))
    scheduler.run()


def run_slot(settings: Settings, lane: str) -> None:
    os.nice(_NICENESS[lane])
    with Runner(settings, lane) as runner:
        if settings.redis_url:
            from raurau_platform.worker.celery import consume

            consume(settings.redis_url, runner)
            return
        while True:
            if not runner.run_one():
                runner.rest()


def slot_roles(settings: Settings) -> dict[str, Role]:
    lanes = {"check": "check"}
    lanes |= {f"match-{n + 1}": "match" for n in range(slots_to_start(settings))}
    return {name: partial(run_slot, settings, lane) for name, lane in lanes.items()}


def site_roles(settings: Settings, run_site: Role) -> dict[str, Role]:
    return {f"site-{n + 1}": run_site for n in range(sites_to_start(settings))}


def supervise(roles: Mapping[str, Role]) -> None:
    """Keep a process running for each role, until SystemExit.

    They are forked, so they start at once and share their modules' memory. The caller must
    therefore have no other thread and no open database connection.
    """
    children: dict[str, BaseProcess] = {}
    try:
        while True:
            for name, role in roles.items():
                if name not in children or _has_ended(children[name]):
                    children[name] = _start(name, role)
            time.sleep(1)
    finally:
        _stop(multiprocessing.active_children())


def _has_ended(child: BaseProcess) -> bool:
    if child.is_alive():
        return False
    log.warning("%s ended with code %s, and is started again.", child.name, child.exitcode)
    return True


def _start(name: str, role: Role) -> BaseProcess:
    fork = multiprocessing.get_context("fork")
    child = fork.Process(target=_run_child, args=(role, os.getpid()), name=name)
    child.start()
    return child


def _stop(children: list[BaseProcess]) -> None:
    for child in children:
        child.terminate()
    deadline = time.monotonic() + _GRACE_SECONDS
    for child in children:
        child.join(max(deadline - time.monotonic(), 0))
        child.kill()
        child.join()


def _run_child(role: Role, parent: int) -> None:
    threading.Thread(target=_exit_with_parent, args=(parent,), daemon=True).start()
    with DatabaseWatch(log):
        role()


def _exit_with_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(_POLL_SECONDS)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(_GRACE_SECONDS)
    os.kill(os.getpid(), signal.SIGKILL)
