"""Child processes. They are restarted when they die, and never outlive their parent."""

import gc
import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from functools import partial
from multiprocessing.process import BaseProcess

from raurau_platform.core.settings import Settings
from raurau_platform.queue.models import SPARE
from raurau_platform.storage.database import Database
from raurau_platform.storage.watch import DatabaseWatch
from raurau_platform.worker.capacity import (
    place_on_this_machine,
    slots_to_start,
    web_processes_to_start,
)
from raurau_platform.worker.runner import Runner
from raurau_platform.worker.scheduler import Scheduler

log = logging.getLogger(__name__)

Role = Callable[[], None]

_POLL_SECONDS = 0.2
_GRACE_SECONDS = 8
# Pages go first, then what people wait for. A bot's clock does not count its wait for a core.
_NICENESS = {"check": 3, "run": 3, "match": 10, SPARE: 10}
_MAX_RUN_SLOTS = 8
_SPARE_SLOTS = 3


def run_scheduler(settings: Settings) -> None:
    scheduler = Scheduler(settings, Database.of(settings))
    if settings.redis_url:
        from raurau_platform.worker.celery import Dispatcher

        scheduler.duties.append((Dispatcher(settings.redis_url).wake, 0.25))
    scheduler.run()


def run_slot(settings: Settings, lane: str) -> None:
    os.nice(_NICENESS[lane])
    runner = Runner(settings, lane)
    if lane == SPARE:
        runner.wait_until_needed()  # most arenas never need one
    with runner:
        if settings.redis_url and lane != SPARE:
            from raurau_platform.worker.celery import consume

            consume(settings.redis_url, runner)
            return
        while True:
            if not runner.run_one():
                runner.rest()


def slot_roles(settings: Settings) -> dict[str, Role]:
    matches = slots_to_start(settings)
    # One more than there are cores, so that a bot in an endless loop leaves the others as many.
    runs = settings.run_slots or min(matches + 1, _MAX_RUN_SLOTS)
    lanes = {"check": "check"}
    lanes |= {f"match-{n + 1}": "match" for n in range(matches)}
    lanes |= {f"run-{n + 1}": "run" for n in range(runs)}
    lanes |= {f"spare-{n + 1}": SPARE for n in range(_SPARE_SLOTS)}
    return {name: partial(_run_named_slot, settings, name, lane) for name, lane in lanes.items()}


def _run_named_slot(settings: Settings, name: str, lane: str) -> None:
    """A host who sets the number of slots gets that many in each worker."""
    shares_machine = lane != "check" and not settings.slots
    with place_on_this_machine(settings, name) if shares_machine else nullcontext():
        run_slot(settings, lane)


def web_roles(settings: Settings, run_site: Role) -> dict[str, Role]:
    return {f"site-{n + 1}": run_site for n in range(web_processes_to_start(settings))}


def supervise(roles: Mapping[str, Role]) -> None:
    """Keep a process running for each role, until SystemExit.

    They are forked, so they start at once and share their modules' memory. The caller must
    therefore have no other thread and no open database connection.
    """
    gc.freeze()  # or a child's first full collection would copy that memory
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
