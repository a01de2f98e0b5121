"""The defaults are safe on the hosts that people have."""

import os
import shutil
import sqlite3
import subprocess
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from flask import request
from sqlalchemy import text
from sqlalchemy.engine import make_url

from raurau_platform.core.errors import Refused
from raurau_platform.core.settings import Settings
from raurau_platform.queue.slots import live_slots
from raurau_platform.services.setup import open_arena
from raurau_platform.web.app import create_app
from raurau_platform.worker.capacity import slots_to_start
from support.arena import PASSWORD, LocalArena
from support.processes import RAURAU, free_port, wait_for
from support.services import missing

RELEASED = Path(__file__).with_name("released")
FORWARDED = {"X-Forwarded-For": "198.51.100.9, 203.0.113.5", "X-Forwarded-Proto": "https"}


def seen_as(town, peer, headers, **settings):
    """The address and the scheme that the site takes a request to have."""
    app = create_app(replace(town.settings, **settings), town.database)
    client = app.test_client()
    with client:
        client.get("/healthz", headers=headers, environ_base={"REMOTE_ADDR": peer})
        return request.remote_addr, request.scheme


@pytest.mark.parametrize(
    ("peer", "settings", "expected"),
    [
        ("127.0.0.1", {}, ("203.0.113.5", "https")),
        ("::1", {}, ("203.0.113.5", "https")),
        ("192.0.2.7", {}, ("192.0.2.7", "http")),
        ("172.18.0.1", {"published_on": "127.0.0.1"}, ("203.0.113.5", "https")),
        ("172.18.0.1", {"published_on": "0.0.0.0"}, ("172.18.0.1", "http")),
        ("192.0.2.7", {"proxies": 2}, ("198.51.100.9", "https")),
    ],
)
def test_only_a_local_or_a_declared_proxy_is_believed(town, peer, settings, expected):
    assert seen_as(town, peer, FORWARDED, **settings) == expected


def test_a_header_that_the_local_proxy_only_passed_on_is_not_believed(town):
    headers = FORWARDED | {"X-Real-IP": "192.0.2.7"}
    assert seen_as(town, "127.0.0.1", headers) == ("127.0.0.1", "https")


def test_behind_a_local_proxy_cookies_are_secure_and_links_use_https(town):
    client = town.client()
    assert "pip install https://" in client.get("/", headers=FORWARDED).text
    assert "Secure" in client.get("/sign-in", headers=FORWARDED).headers["Set-Cookie"]


def sign_in(client, password=PASSWORD, name="owner"):
    return client.post("/sign-in", data={"name": name, "password": password}).status_code


def test_wrong_passwords_never_lock_out_a_browser_that_has_signed_in(town):
    own, classmate = town.client(), town.client()
    assert sign_in(own) == sign_in(classmate, name="other") == 303
    for browser in (own, classmate):
        browser.post("/sign-out")
    assert [sign_in(classmate, "guess") for _ in range(11)][-1] == 429
    assert sign_in(town.client()) == 429
    assert sign_in(own) == 303
    own.post("/sign-out")
    assert [sign_in(own, "guess") for _ in range(11)][-1] == 429


def test_a_password_link_signs_its_user_out_at_once_but_not_the_admin_who_needs_it(town):
    owner, admin, admin_elsewhere = (town.client(u) for u in (town.owner, town.admin, town.admin))
    for user in (town.owner, town.admin):
        assert "/welcome/" in admin.post(f"/admin/users/{user.id}/link", follow_redirects=True).text
    assert owner.get("/account").status_code == admin_elsewhere.get("/account").status_code == 302


def test_rate_limits_outlast_the_cache_folder(arena):
    client = arena.client()  # a new site, since the limits count in the folder of the newest one
    for _ in range(3):
        assert [sign_in(client, "guess") for _ in range(11)].index(429) == 10
        shutil.rmtree(arena.app.extensions["cache_path"])


@pytest.mark.parametrize(
    "path", ["/api/v1/matches/{match}/replay", "/api/v1/versions/{active}/code"]
)
def test_a_download_can_be_resumed(town, path):
    client, path = town.client(town.owner), path.format(**vars(town))
    whole = client.get(path)
    rest = client.get(path, headers={"Range": "bytes=10-", "If-Range": whole.headers["ETag"]})
    assert (rest.status_code, rest.data) == (206, whole.data[10:])
    changed = client.get(path, headers={"Range": "bytes=10-", "If-Range": '"other"'})
    assert (changed.status_code, changed.data) == (200, whole.data)


def test_an_old_sqlite_is_refused_with_the_cure(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(Refused, match=r"needs 3\.35 or later. Install"):
        open_arena(Settings(data=tmp_path / "data"))


@pytest.mark.parametrize("kind", ["nfs4", "cifs", "fuse.sshfs"])
def test_a_data_folder_on_a_network_disk_is_refused(tmp_path, monkeypatch, kind):
    mounts = {"/": "ext4", str(tmp_path.resolve() / "home"): kind}
    table = [SimpleNamespace(mountpoint=place, fstype=kind) for place, kind in mounts.items()]
    monkeypatch.setattr("psutil.disk_partitions", lambda all: table)
    with pytest.raises(Refused, match=r"network disk.*--data"):
        open_arena(Settings(data=tmp_path / "home" / "ada" / "data"))
    assert not (tmp_path / "home").exists()


def test_a_database_is_copied_before_it_is_migrated(tmp_path):
    shutil.copy(RELEASED / "format-2" / "arena.sqlite3", tmp_path)
    for _ in range(2):
        open_arena(Settings(data=tmp_path)).close()
    (copy,) = tmp_path.glob("before-upgrade-*")
    dumps = []
    for file in (copy, shutil.copy(RELEASED / "format-2" / "arena.sqlite3", tmp_path / "old")):
        with closing(sqlite3.connect(file)) as database:
            dumps.append(list(database.iterdump()))
    assert dumps[0] == dumps[1] and copy.stat().st_mode & 0o077 == 0


def test_a_postgresql_urls_own_options_are_kept(postgres, tmp_path):
    url = make_url(postgres.new_database()).update_query_dict(
        {"options": "-c search_path=x,public"}
    )
    arena = LocalArena(tmp_path, database_url=url.render_as_string(hide_password=False))
    with closing(arena.database), arena.read() as session:
        shown = (f"SHOW {name}" for name in ("search_path", "idle_in_transaction_session_timeout"))
        assert [session.scalar(text(query)) for query in shown] == ["x,public", "30s"]


@pytest.mark.slow
def test_an_arena_works_through_pgbouncer(postgres, tmp_path, made_up):
    if not (program := shutil.which("pgbouncer", path=f"{os.defpath}:/usr/sbin")):
        missing("PgBouncer is not installed")
    url, port = make_url(postgres.new_database()), free_port()
    (tmp_path / "pgbouncer.ini").write_text(
        f"[databases]\n* = host={url.host} port={url.port} user={url.username}\n[pgbouncer]\n"
        f"listen_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = any\n"
        "pool_mode = transaction\ndefault_pool_size = 2\n"
    )
    as_user = ["--user=nobody"] if os.geteuid() == 0 else []
    bouncer = subprocess.Popen([program, *as_user, tmp_path / "pgbouncer.ini"])
    with bouncer, ExitStack() as cleanup:
        cleanup.callback(bouncer.kill)
        wait_for(lambda: psutil.Process(bouncer.pid).net_connections(), "PgBouncer")
        arena = LocalArena(tmp_path, database_url=url.set(port=port).render_as_string(False))
        cleanup.callback(arena.database.close)
        version = arena.upload(arena.user("ada"))
        arena.work()
        for _ in range(4):
            arena.play(version, "house:greedy")
        assert "ada" in arena.client().get("/ladders/duel").text


@pytest.mark.slow
def test_workers_on_one_machine_share_its_slots_and_stand_in_for_each_other(arena):
    def live(lane):
        with arena.read() as session:
            return {slot.name for slot in live_slots(session, lane)}

    command = [*RAURAU, "worker", "--data", arena.settings.data, "--sandbox", "none"]
    fitting = slots_to_start(arena.settings)
    with ExitStack() as cleanup:
        workers = []
        for count in (1, 2):
            workers.append(cleanup.enter_context(subprocess.Popen(command)))
            cleanup.callback(workers[-1].terminate)
            wait_for(
                lambda n=count: (len(live("check")), len(live("match"))) == (n, fitting), "slots"
            )
        first = live("match")
        workers[0].terminate()
        wait_for(lambda: len(live("match") - first) == fitting, "the other worker's slots")
