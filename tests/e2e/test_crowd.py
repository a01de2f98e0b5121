"""The real site under a crowd: idle connections, shared limits, and a lock across a deadline."""

import resource
import socket
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from datetime import timedelta
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
import requests

from raurau_platform.storage.columns import now
from raurau_platform.tournaments.models import Tournament
from support.arena import EXAMPLE, LocalArena
from support.cluster import Cluster, assert_all_end
from support.contests import Cup
from support.processes import RAURAU, serving, wait_for

pytestmark = pytest.mark.slow


@pytest.fixture
def cluster(tmp_path):
    arena = LocalArena(tmp_path / "data")
    with Cluster(arena, tmp_path, RAURAU_WEB_PROCESSES="2") as cluster:
        cluster.site = cluster.start("web")
        cluster.url = cluster.site.wait_for_output(r"is at (\S+)")[1]
        assert requests.get(f"{cluster.url}/healthz", timeout=60).ok
        yield cluster
        assert "Traceback" not in cluster.output()


def bearer(arena, user):
    return {"Authorization": f"Bearer {arena.token(user)}"}


@pytest.mark.parametrize(("limit", "count"), [("-Sn 1024", 1500), ("-n 200", 300)])
def test_idle_connections_keep_no_visitor_out(tmp_path, limit, count):
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard, 8192), hard))
    command = ["sh", "-c", f'ulimit {limit}; exec "$@"', "sh", *RAURAU]
    options = "--web-processes", 1, "--sandbox", "none"
    with serving(tmp_path / "data", *options, command=command) as server, ExitStack() as stack:
        port, held = urlsplit(server.url).port, []
        for _ in range(count):
            held.append(stack.enter_context(closing(HTTPConnection("127.0.0.1", port, timeout=60))))
            held[-1].request("GET", "/static/img/logo.svg")
            held[-1].getresponse().read()
        assert requests.get(server.url, timeout=60).ok
        if limit.startswith("-S"):  # under a hard limit, the oldest make room
            held[0].request("GET", "/healthz")
            assert held[0].getresponse().status == 200


def test_uploads_count_though_the_database_is_locked_across_the_deadline(cluster):
    arena = cluster.arena
    cup = Cup(arena)
    authors = [bearer(arena, user) for user in cup.fill(*(f"author{n}" for n in range(6)))]
    cluster.start("scheduler")

    def upload(headers):
        sent = {"data": {"name": "bot"}, "files": {"file": ("bot.py", EXAMPLE.read_bytes())}}
        return requests.post(f"{cluster.url}/api/v1/bots", headers=headers, **sent).json()

    with arena.write() as session:
        tournament = session.get(Tournament, cup.id)
        tournament.deadline = tournament.starts_at = deadline = now() + timedelta(seconds=4)
    with closing(sqlite3.connect(arena.settings.sqlite_file, 60)) as lock:
        lock.execute("BEGIN IMMEDIATE")
        pool = ThreadPoolExecutor(len(authors) + 1)
        in_time = pool.map(upload, authors)
        wait_for(lambda: now() > deadline, "the deadline")
        late = pool.submit(upload, authors[0])
        assert requests.get(cluster.url + cup.page, timeout=20).ok
        time.sleep(2)
    in_time = list(in_time)
    assert [len(reply["receipt"]["tournaments"]) for reply in in_time] == [1] * len(authors)
    assert late.result()["receipt"]["missed"][0]["late"]
    cluster.start("worker")
    wait_for(lambda: cup.get()["state"] != "closed", "the start")
    playing = {entry["version_id"] for entry in cup.get()["entries"]}
    assert playing == {reply["version"]["id"] for reply in in_time}


def test_an_order_to_start_is_answered_with_a_running_tournament(cluster):
    cup = Cup(cluster.arena)
    cup.fill("ada", "bob")
    headers = bearer(cluster.arena, cup.organiser)
    reply = requests.post(f"{cluster.url}{cup.api}/acts", json={"kind": "start"}, headers=headers)
    assert reply.json()["state"] == "running"


def test_the_processes_share_their_rate_limits_without_redis(cluster):
    def guess():
        body = {"name": "dora", "password": "wrong"}
        return requests.post(f"{cluster.url}/api/v1/tokens", json=body).status_code

    first, second = cluster.site.family()[1:]
    statuses = []
    for sleeper in (first, second):
        wait_for(lambda: first.num_threads() > 2 < second.num_threads(), "both to serve")
        sleeper.suspend()
        statuses += [guess() for _ in range(6)]
        sleeper.resume()
    assert statuses.index(429) == 10


def test_bodies_of_every_shape_reach_the_application(cluster):
    url, headers = f"{cluster.url}/api/v1/tokens", {"Content-Type": "application/json"}
    chunked = requests.post(url, iter([b'{"name": ', b'"dora"}']), headers=headers)
    assert chunked.json()["message"].startswith("password")
    with socket.create_connection(("127.0.0.1", urlsplit(url).port), 60) as client:
        head = "POST /api/v1/tokens HTTP/1.1\r\nHost: a\r\nContent-Type: application/json\r\n"
        client.sendall(f"{head}Content-Length: {10**12}\r\n\r\n".encode())
        assert client.recv(100).startswith(b"HTTP/1.1 413")


@pytest.mark.parametrize("how", ["terminate", "kill"])
def test_a_restart_across_the_deadline_makes_nobody_late(cluster, how):
    arena, cup = cluster.arena, Cup(cluster.arena)
    headers = bearer(arena, cup.fill("ada", "bob")[0])
    cluster.start("scheduler")
    family = cluster.site.family()
    for process in family:
        getattr(process, how)()
    assert_all_end(family)
    cup.time_is_up()
    time.sleep(2)
    url = cluster.start("web").wait_for_output(r"is at (\S+)")[1]
    sent = {"data": {"name": "bot"}, "files": {"file": ("bot.py", EXAMPLE.read_bytes())}}
    receipt = requests.post(f"{url}/api/v1/bots", headers=headers, **sent).json()["receipt"]
    assert [each["id"] for each in receipt["tournaments"]] == [cup.id]
    assert [act["kind"] for act in cup.get()["acts"]] == ["downtime"]
