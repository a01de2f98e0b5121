"""The queue, the slots and the outages, as Prometheus's metrics. The database knows them all."""

from collections import Counter
from collections.abc import Iterator
from itertools import product
from typing import get_args

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from raurau_platform.matches.models import MATCH_KINDS, Match
from raurau_platform.queue.models import LANES, SPARE, Job, JobKind
from raurau_platform.queue.outages import outage_counts
from raurau_platform.queue.slots import live_slots
from raurau_platform.services.status import is_scheduler_running
from raurau_platform.storage.columns import now

# Matches are counted by their own kind.
_JOB_KINDS = (*(kind for kind in get_args(JobKind) if kind != "match"), *MATCH_KINDS)


def arena_metrics(session: Session) -> Iterator[Metric]:
    """Every series is there even at 0, or an alert on it could never fire."""
    yield from _queue(session)
    yield _slots(session)
    outages = CounterMetricFamily(
        "raurau_outages", "Jobs put back because this was away.", labels=["cause"]
    )
    for cause, jobs in outage_counts(session).items():
        outages.add_metric([cause], jobs)
    yield outages
    is_up = is_scheduler_running(session)
    yield GaugeMetricFamily("raurau_scheduler_up", "Whether a scheduler is running.", int(is_up))


def _queue(session: Session) -> Iterator[Metric]:
    counts, waits = Counter[tuple[str, str]](), dict.fromkeys(_JOB_KINDS, 0.0)
    groups = func.coalesce(Match.kind, Job.kind), Job.lease.is_(None)
    query = select(*groups, func.count(), func.min(Job.run_after)).select_from(Job).outerjoin(Match)
    for kind, is_waiting, count, due_at in session.execute(query.group_by(*groups)):
        counts[kind, "waiting" if is_waiting else "running"] = count
        if is_waiting:
            waits[kind] = max((now() - due_at).total_seconds(), 0)

    jobs = GaugeMetricFamily("raurau_queue_jobs", "Jobs in the queue.", labels=["kind", "state"])
    for labels in product(_JOB_KINDS, ("waiting", "running")):
        jobs.add_metric(labels, counts[labels])
    yield jobs
    oldest = GaugeMetricFamily(
        "raurau_queue_oldest_job_age_seconds",
        "For how long the oldest waiting job has been due.",
        labels=["kind"],
    )
    for kind, seconds in waits.items():
        oldest.add_metric([kind], seconds)
    yield oldest


def _slots(session: Session) -> Metric:
    counts = Counter(
        (slot.lane, "no_sandbox" if not slot.sandbox else "busy" if slot.busy else "idle")
        for slot in live_slots(session)
    )
    slots = GaugeMetricFamily("raurau_slots", "Live worker slots.", labels=["lane", "state"])
    for labels in product((*LANES, SPARE), ("busy", "idle", "no_sandbox")):
        slots.add_metric(labels, counts[labels])
    return slots
