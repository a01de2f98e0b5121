"""A Celery worker that is told to stop does so quietly, and hands back its match at no cost."""

import sys
from contextlib import suppress

import psutil
import pytest

from support.cluster import Cluster, assert_all_end
from support.processes import wait_for
from support.servers import Redis

pytestmark = pytest.mark.slow

# A worker whose match slot signals itself, once, at a moment that chance would seldom hit.
UNLUCKY_WORKER = """
import multiprocessing, pathlib, signal, sys, threading
from celery.signals import task_prerun
from sqlalchemy import event
from sqlalchemy.pool import Pool
from raurau_platform.cli import main
from raurau_platform.worker import claims, runner

moment, mark = sys.argv[1], pathlib.Path(sys.argv[2])
claimed = []

def stop(*_, **__):
    is_main = threading.current_thread() is threading.main_thread()
    if is_main and multiprocessing.current_process().name == "match-1" and not mark.exists():
        mark.touch()
        signal.raise_signal(signal.SIGTERM)

class Litter:
    __del__ = stop

def after(function, then):
    return lambda *arguments: (function(*arguments), then())[0]

if moment == "in Celery's own code":
    task_prerun.connect(stop)
elif moment == "in a finaliser":
    runner.Runner._claim = after(runner.Runner._claim, lambda: claimed and Litter())
elif moment == "as its claim is committed":
    event.listen(Pool, "reset", lambda *_: claimed and stop())
claims.claim = after(claims.claim, lambda: claimed.append(True))
main(["worker"])
"""


@pytest.fixture
def cluster(arena, tmp_path):
    # So long a lease that only a slot that stops well can give the match back.
    with (
        Redis.running() as redis,
        Cluster(arena, tmp_path, redis, RAURAU_LEASE_SECONDS="600") as cluster,
    ):
        cluster.start("scheduler")
        yield cluster


def assert_quiet(cluster):
    assert not any(word in cluster.output() for word in ("Traceback", "ERROR", "Exception"))


@pytest.mark.parametrize("whole_family", [False, True], ids=["as Docker does", "as systemd does"])
def test_sigterm_in_mid_match(cluster, whole_family):
    worker = cluster.start("worker")
    match_id, _ = cluster.start_a_match()
    family = worker.family()
    for process in family if whole_family else [worker.process]:
        with suppress(psutil.NoSuchProcess):
            process.terminate()
    assert worker.process.wait(30) == 0
    assert_all_end(family)
    job = cluster.job(match_id)
    assert (cluster.match(match_id).status, job.lease, job.tries, job.outages) == (
        "queued",
        None,
        0,
        0,
    )
    assert_quiet(cluster)


@pytest.mark.parametrize(
    "moment", ["in Celery's own code", "in a finaliser", "as its claim is committed"]
)
def test_sigterm_at_an_unlucky_moment(cluster, moment, tmp_path):
    match_id, mark = (
        cluster.arena.queue(cluster.dawdler, "house:greedy", deals=1),
        tmp_path / "mark",
    )
    worker = cluster.start(moment, mark, program=[sys.executable, "-c", UNLUCKY_WORKER])
    wait_for(mark.exists, "the signal")
    wait_for(lambda: "match-1 ended with code 0" in worker.output(), "the slot to stop", 30)
    cluster.wait_until_finished(match_id)
    assert_quiet(cluster)
