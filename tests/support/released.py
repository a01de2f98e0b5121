"""For comparing what a release stored with what this one makes of it."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import func, select

from raurau_platform.accounts.users import user_named
from raurau_platform.services.backup import restore_backup
from raurau_platform.services.models import metadata

# A restored arena has none of the old one's processes.
OF_PROCESSES = {"slots"}


@pytest.fixture
def restored(either_arena, request):
    """An arena with the database in the test file's folder `SAMPLES`."""
    restore_backup(either_arena.settings, request.module.SAMPLES / "arena.sqlite3")
    return either_arena


@pytest.fixture
def kept(desk, request):
    """The working directory, with a copy of the test file's folder `SAMPLES`."""
    return shutil.copytree(request.module.SAMPLES, desk, dirs_exist_ok=True)


def holds(now, then):
    """Whether an answer has all that it had then. It may have gained keys."""
    if isinstance(then, dict):
        return all(holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def admin_of(arena):
    with arena.read() as session:
        admin = user_named(session, "admin")
    return arena.client(admin)


def tables_with_other_rows(arena, backup):
    """The tables in which a restored arena has more or fewer rows than its backup."""
    with closing(sqlite3.connect(backup)) as stored, arena.read() as session:
        names = {name for (name,) in stored.execute("SELECT tbl_name FROM sqlite_master")}
        counts = {
            name: select(func.count()).select_from(metadata.tables[name])
            for name in names & metadata.tables.keys() - OF_PROCESSES
        }
        return [
            name
            for name, count in counts.items()
            if session.scalar(count) != stored.execute(str(count)).fetchone()[0]
        ]
