import gc
import math
import os
from random import Random
from unittest.mock import patch

import pytest

from raurau_sandbox.checks.selftest import python_version
from support.arena import LocalArena
from support.disks import small_disk  # noqa: F401
from support.made_up import made_up  # noqa: F401
from support.released import kept, restored  # noqa: F401
from support.services import missing
from support.site import shared_town, town  # noqa: F401
from support.systems import HAS_WASMTIME, NO_WASMTIME, WINDOWS

# A worker holds every library and test at once, and at the usual 700 keeps walking through them.
gc.set_threshold(50_000)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    """Skip a file that cannot be imported without wasmtime, where that does not load."""
    report = yield
    if report.failed and not HAS_WASMTIME and "wasmtime" in report.longreprtext:
        report.outcome, report.longrepr = "skipped", (str(collector.path), 0, NO_WASMTIME)
    return report


@pytest.fixture(autouse=True)
def own_environment():
    """Commands run in this process, and what one sets must not reach a later test's children."""
    with patch.dict(os.environ):
        yield


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """Print no lines of progress, since their number would depend on the load."""
    monkeypatch.setattr("raurau_platform.workbench.terminal.LOGGED_EVERY", math.inf)


@pytest.fixture(autouse=True)
def same_fresh_seeds(monkeypatch):
    """A command without --seed still gets a new one each time, but the same in every test run."""
    monkeypatch.setattr("raurau_platform.cli.playing.randbits", Random(1).getrandbits)


@pytest.fixture(scope="session", autouse=True)
def one_look_at_pythons_version():
    """Each slot starts a sandbox to ask for it, and the tests open hundreds of slots."""
    versions = {}

    def remembered(sandbox):
        if sandbox.name not in versions:
            versions[sandbox.name] = python_version(sandbox)
        return versions[sandbox.name]

    with patch("raurau_platform.worker.sandbox.python_version", remembered):
        yield


@pytest.fixture(scope="session")
def fresh_data(tmp_path_factory):
    """The data folder of a new arena. Copying it is quicker than migrating another."""
    data = tmp_path_factory.mktemp("fresh") / "data"
    LocalArena(data).database.close()
    return data


@pytest.fixture
def arena(tmp_path, fresh_data):
    arena = LocalArena(tmp_path / "data", fresh_data)
    yield arena
    arena.database.close()


@pytest.fixture(scope="session")
def postgres():
    if WINDOWS:
        missing("the tests' PostgreSQL needs Unix")
    from support.servers import Postgres

    with Postgres.running() as server:
        yield server


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.slow)])
def either_arena(request, tmp_path):
    """The same test on both databases. PostgreSQL is left to the slow tests."""
    if request.param == "sqlite":
        yield request.getfixturevalue("arena")
        return
    url = request.getfixturevalue("postgres").new_database()
    arena = LocalArena(tmp_path / "data", database_url=url)
    yield arena
    arena.database.close()


@pytest.fixture
def desk(tmp_path, monkeypatch):
    """An author's empty folder, with no stored login."""
    folder = tmp_path / "desk"
    folder.mkdir()
    monkeypatch.chdir(folder)
    for name in [name for name in os.environ if name.startswith("RAURAU_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("RAURAU_SANDBOX", "none")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("APPDATA", str(tmp_path / "config"))
    return folder
