"""Celery on Redis. A message only says "look at this lane", so losing or doubling one is safe."""

import logging
import time
import warnings
from collections.abc import Callable

from celery import Celery
from celery.exceptions import SecurityWarning, WorkerTerminate
from celery.signals import worker_ready
from kombu.exceptions import OperationalError
from sqlalchemy.orm import Session

from raurau_platform.queue import jobs
from raurau_platform.queue.models import LANES
from raurau_platform.queue.slots import live_slots
from raurau_platform.worker.runner import Runner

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


def consume(redis_url: str, runner: Runner, on_ready: Callable[[], None]) -> None:
    """Be a Celery worker with one slot. It runs tasks in the main thread, where signals arrive."""
    celery = make_celery(redis_url)

    def work() -> None:
        try:
            while runner.run_one():
                pass
        except SystemExit:  # Celery would log it as a crash
            raise WorkerTerminate(0) from None

    # Under Compose a worker is root for the Docker socket. Its one task takes no arguments.
    warnings.filterwarnings("ignore", category=SecurityWarning)
    celery.task(work, name=TASK)
    worker_ready.connect(lambda **_: on_ready(), weak=False)
    celery.Worker(
        hostname=f"{runner.lane}@{runner.name}",
        queues=[runner.lane],
        pool="solo",
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    ).start()
