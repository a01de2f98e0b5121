"""Celery on Redis. A message only says "look at this lane", so losing or doubling one is safe."""

import logging
import time
import warnings

from celery import Celery
from celery.exceptions import SecurityWarning, WorkerTerminate
from kombu.exceptions import OperationalError
from sqlalchemy.orm import Session

from raurau_platform.queue import jobs
from raurau_platform.queue.models import LANES
from raurau_platform.queue.slots import live_slots
from raurau_platform.worker.runner import Runner
from raurau_platform.worker.signals import exit_on_signals

log = logging.getLogger(__name__)

TASK = "raurau.work"
_EXPIRY_SECONDS = 10
# A slot without a sandbox is woken this often, to look for one again.
_WAKE_IDLE_SECONDS = 5


def make_celery(redis_url: str) -> Celery:
    celery = Celery("raurau", broker=redis_url, set_as_current=False)
    celery.conf.update(
        task_ignore_result=True,
        task_publish_retry=False,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
        worker_redirect_stdouts=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        # The defaults wait for ever on a Redis that has vanished without closing its socket.
        broker_transport_options={"socket_timeout": 10, "socket_connect_timeout": 5},
    )
    return celery


class Dispatcher:
    """The scheduler's duty under Celery: wake a slot for each committed job that one could take."""

    def __init__(self, redis_url: str) -> None:
        self._celery = make_celery(redis_url)
        self._next_wake_all = 0.0

    def wake(self, session: Session) -> None:
        wake_all = time.monotonic() >= self._next_wake_all
        if wake_all:
            self._next_wake_all = time.monotonic() + _WAKE_IDLE_SECONDS
        wanted = {lane: _messages_wanted(session, lane, wake_all) for lane in LANES}
        session.rollback()
        try:
            for lane, count in wanted.items():
                for _ in range(count):
                    self._celery.send_task(TASK, queue=lane, expires=_EXPIRY_SECONDS)
        except OperationalError as error:
            log.error("Redis does not answer, so no worker is woken: %s", error)
            time.sleep(2)


def _messages_wanted(session: Session, lane: str, wake_all: bool) -> int:
    slots = len(live_slots(session, lane))
    idle = slots - jobs.count_jobs(session, lane, running=True)
    if wake_all:
        return idle
    return min(jobs.count_due(session, lane, slots), idle)


def consume(redis_url: str, runner: Runner) -> None:
    """Be a Celery worker with one slot. It runs tasks in the main thread, where signals arrive."""
    celery = make_celery(redis_url)

    def work() -> None:
        while runner.run_one():
            pass

    class Worker(celery.Worker):  # type: ignore[misc, name-defined]
        def install_platform_tweaks(self, worker: object) -> None:
            """These are Celery's signal handlers, which would wait for the match to end."""

    exit_on_signals(WorkerTerminate)  # Celery takes a plain SystemExit for a crash
    # Under Compose a worker is root for the Docker socket. Its one task takes no arguments.
    warnings.filterwarnings("ignore", category=SecurityWarning)
    celery.task(work, name=TASK)
    Worker(
        hostname=f"{runner.lane}@{runner.name}",
        queues=[runner.lane],
        pool="solo",
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    ).start()
