"""The whole server dies, the disk fills, or the Docker engine restarts."""

import os
import signal
import subprocess
from contextlib import closing
from functools import partial

import docker
import pytest
import requests
from sqlalchemy import text

from raurau_platform.bots.models import Version
from raurau_sandbox import SandboxUnavailable, open_sandbox
from raurau_sandbox.isolation.image import BotImage
from support.arena import EXAMPLE, LocalArena
from support.cluster import Cluster, assert_all_end
from support.disks import fill
from support.processes import wait_for
from support.servers import DockerEngine
from support.services import missing

pytestmark = pytest.mark.slow


def serve(cluster):
    server = cluster.start("serve")
    server.url = server.wait_for_output(r"is at (\S+)")[1]
    return server


def upload(server, token, padding=""):
    return requests.post(
        f"{server.url}/api/v1/bots",
        data={"name": "first"},
        files={"file": ("bot.py", f"{EXAMPLE.read_text()}# {padding}\n")},
        headers={"Authorization": f"Bearer {token}"},
        timeout=60,
    )


def wait_until_active(arena, response):
    assert response.status_code == 201, response.text
    version_id = response.json()["version"]["id"]
    wait_for(lambda: arena.get(Version, version_id).status == "active", "the check")


def test_serve_is_killed_and_started_again(arena, tmp_path):
    with Cluster(arena, tmp_path, sandbox="jail") as cluster:
        server = serve(cluster)
        match_id, _ = cluster.start_a_match()
        accepted = upload(server, arena.token(arena.user("ada")))
        family = server.family()
        server.process.kill()
        assert_all_end(family)

        server = serve(cluster)
        wait_until_active(arena, accepted)
        cluster.wait_until_finished(match_id)

        # Ctrl-C hands a running match back, at no cost to its tries.
        match_id, _ = cluster.start_a_match()
        family = server.family()
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(30) == 0
        assert_all_end(family)
        assert (cluster.match(match_id).status, cluster.job(match_id).tries) == ("queued", 0)
        assert "Traceback" not in cluster.output()


def test_a_full_disk_gives_a_clear_error_and_no_damage(small_disk, fresh_data, tmp_path):
    arena = LocalArena(small_disk / "data", fresh_data)
    with closing(arena.database), Cluster(arena, tmp_path) as cluster:
        server, token = serve(cluster), arena.token(arena.user("ada"))
        match_id, _ = cluster.start_a_match()
        filler = fill(small_disk)

        refused = upload(server, token, padding=os.urandom(400_000).hex())
        assert refused.status_code == 503
        assert "disk is full" in refused.json()["message"]
        assert requests.get(f"{server.url}/api/v1/matches", timeout=60).ok

        filler.unlink()
        wait_until_active(arena, upload(server, token))
        assert cluster.wait_until_finished(match_id).attempt == 1
        with arena.read() as session:
            assert session.scalar(text("PRAGMA integrity_check")) == "ok"


@pytest.fixture
def own_engine():
    """An engine to restart, with copies of the bot image and its base from the usual one."""
    try:
        with open_sandbox("docker") as sandbox, closing(docker.from_env()) as usual:
            base = sandbox.options.base_image
            images = base, BotImage(usual, base).tag
    except SandboxUnavailable as error:
        missing(str(error))
    with DockerEngine.running() as engine:
        with subprocess.Popen(["docker", "save", *images], stdout=subprocess.PIPE) as saving:
            engine.client.images.load(iter(partial(saving.stdout.read, 2**20), b""))
        yield engine


def test_the_docker_engine_restarts_in_mid_match(arena, own_engine, tmp_path):
    with Cluster(arena, tmp_path, sandbox="docker", DOCKER_HOST=own_engine.url) as cluster:
        cluster.start("worker")
        match_id = arena.queue(cluster.dawdler, "house:greedy", deals=5)
        wait_for(lambda: cluster.match(match_id).status == "running", "the match to start")
        wait_for(lambda: own_engine.client.api.containers(), "its containers")
        own_engine.kill()
        wait_for(lambda: cluster.job(match_id).outages, "the outage to be noticed")
        assert cluster.job(match_id).tries == 0

        own_engine.start()
        assert cluster.wait_until_finished(match_id).attempt > 1
