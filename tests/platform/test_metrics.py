from datetime import timedelta
from pathlib import Path

import psutil
import pytest
import requests
from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy import update

from raurau_platform.queue.models import Job
from raurau_platform.queue.slots import report_slot
from raurau_platform.storage.columns import now
from raurau_platform.worker import claims
from support.processes import serving, wait_for

REQUESTS = "raurau_http_request_duration_seconds_count"


def series(text, name):
    """Each value by its labels' values, in the order of the labels' names."""
    return {
        " ".join(value for _, value in sorted(sample.labels.items())): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
        if sample.name == name
    }


def above_zero(text, name):
    return {labels: value for labels, value in series(text, name).items() if value}


def test_the_queue_the_slots_and_the_outages(either_arena):
    arena = either_arena
    admin = arena.client(arena.user("root", "admin"))
    assert series(admin.get("/metrics").text, "raurau_outages_total")["sandbox"] == 0
    arena.upload(arena.user("ada"))
    for _ in range(4):
        arena.queue("house:careful", "house:greedy")
    with arena.write() as session:
        session.execute(update(Job).values(run_after=now() - timedelta(hours=1)))
        claims.note_outage(session, claims.claim(session, "match", 60), "sandbox", "It is gone.")
        claims.claim(session, "match", 60)
        claims.claim(session, "match", -1)
        claims.take_back_expired(session)
        slot = {"description": "", "problem": "", "alive_until": now() + timedelta(hours=1)}
        report_slot(session, "a", lane="match", sandbox="jail", busy=True, **slot)
        report_slot(session, "b", lane="check", sandbox="", busy=False, **slot)

    text = admin.get("/metrics").text
    jobs = {"check waiting": 1, "ladder waiting": 3, "ladder running": 1}
    assert above_zero(text, "raurau_queue_jobs") == jobs
    ages = above_zero(text, "raurau_queue_oldest_job_age_seconds")
    assert {kind: age // 3600 for kind, age in ages.items()} == {"check": 1, "ladder": 1}
    assert above_zero(text, "raurau_slots") == {"match busy": 1, "check no_sandbox": 1}
    assert above_zero(text, "raurau_outages_total") == {"sandbox": 1, "worker": 1}
    assert series(text, "raurau_scheduler_up") == {"": 0}


def test_no_label_holds_what_a_client_chose(town):
    admin, stranger = town.client(town.admin), town.client()
    before = series(admin.get("/metrics").text, REQUESTS)
    stranger.get("/api/v1/ladders/zebra/seasons?zebra")
    stranger.get("/api/zebra")
    stranger.open("/api/v1/status", method="ZEBRA")
    text = admin.get("/metrics").text
    new = {labels for labels, n in series(text, REQUESTS).items() if n > before.get(labels, 0)}
    assert "zebra" not in text.lower()
    assert new == {
        "404 GET /api/v1/ladders/<name>/seasons",
        "404 other other",
        "405 other other",
        "200 GET /metrics",
    }


@pytest.mark.slow
def test_request_times_add_up_over_processes_and_outlive_them(arena):
    headers = {"Authorization": f"Bearer {arena.token(arena.user('root', 'admin'))}"}

    def counting():
        """The site's processes that have answered something, with their files."""
        maps = ((each, each.memory_maps()) for each in server.process.children())
        return {each: m.path for each, own in maps for m in own if "histogram_" in m.path}

    def ask():
        sent.append(requests.get(f"{server.url}/api/v1/status", timeout=60))
        return len(counting()) == 2

    def counted():
        text = requests.get(f"{server.url}/metrics", headers=headers, timeout=60).text
        return series(text, REQUESTS)["200 GET /api/v1/status"]

    with serving(arena.settings.data, "--web-processes", 2, "--sandbox", "none") as server:
        sent = []
        wait_for(ask, "both processes to answer")
        assert {counted() for _ in range(5)} == {len(sent)}
        (killed, file), _ = counting().items()
        killed.kill()
        psutil.wait_procs([killed], 30)
        wait_for(ask, "its successor to answer")
        assert {counted() for _ in range(5)} == {len(sent)}
    assert not Path(file).parent.exists()
