"""Backups. One is a SQLite database, whatever it was made from, so it restores into either kind."""

import errno
import os
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from sqlalchemy import Connection, delete, event, func, inspect, select, update
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.exc import DatabaseError

from raurau.files import atomic_write
from raurau_platform.core.errors import Refused
from raurau_platform.core.settings import Settings
from raurau_platform.services.models import metadata
from raurau_platform.storage.database import Database, sqlite_url
from raurau_platform.storage.schema import is_current, migrate, open_database

_ROWS_AT_ONCE = 1000
# A row here can be a whole upload.
_LARGE_ROWS = {"code": 4, "drafts": 4, "runs": 50, "recordings": 50, "reports": 50}
_DISK_FAULTS = {sqlite3.SQLITE_FULL: errno.ENOSPC, sqlite3.SQLITE_IOERR: errno.EIO}


def back_up(settings: Settings, path: Path) -> None:
    """Copy one consistent moment of a live arena. The file appears whole or not at all."""
    settings.require_arena()
    own_files = [f"{settings.sqlite_file.resolve()}{end}" for end in ("", "-wal", "-shm")]
    if not settings.database_url and str(path.resolve()) in own_files:
        raise Refused("That file is the arena's database itself. Choose another name.")
    if not path.parent.is_dir():
        raise Refused(f"There is no folder {path.parent}.")
    with closing(Database.of(settings)) as source:
        if not is_current(source):
            raise Refused("This database is empty or older. Back it up with its own release.")
        with atomic_write(path, private=True) as draft, closing(_open_copy(draft)) as copy:
            migrate(copy)
            _copy_rows(source, copy)


def restore_backup(settings: Settings, path: Path) -> None:
    """Restore into an empty arena. A copy of the backup is migrated, so the file stays as it is."""
    with tempfile.TemporaryDirectory(prefix="raurau-") as folder:
        file = Path(folder, "backup")
        with path.open("rb") as backup, atomic_write(file) as draft, draft.open("wb") as copy:
            shutil.copyfileobj(backup, copy)
        with closing(_open_copy(file)) as source:
            _require_a_backup(source, path)
            migrate(source)
            with closing(open_database(settings)) as target:
                _copy_rows(source, target)


def _open_copy(file: Path) -> Database:
    """Open a SQLite file that is being written as a backup, or restored from.

    A full or broken disk raises an error that names this file, so that nobody takes it for the
    arena's. The file has no write-ahead log. That would need the room twice, and SQLite reports no
    error if it cannot move the log into the file on closing.
    """
    database = Database(sqlite_url(file), journal="MEMORY")

    @event.listens_for(database.engine, "handle_error")
    def name_the_file(context: ExceptionContext) -> None:
        result = getattr(context.original_exception, "sqlite_errorcode", 0) & 0xFF
        if code := _DISK_FAULTS.get(result):
            raise OSError(code, os.strerror(code), str(file))

    return database


def _require_a_backup(database: Database, path: Path) -> None:
    try:
        with database.engine.connect() as connection:
            is_whole = connection.exec_driver_sql("PRAGMA quick_check").scalar() == "ok"
            if is_whole and inspect(connection).has_table("arena"):
                return
    except DatabaseError:
        pass
    raise Refused(f"{path} is not a backup of an arena, or it is damaged.")


def _copy_rows(source: Database, target: Database) -> None:
    with source.engine.connect() as reader, target.write() as session:
        if reader.dialect.name == "postgresql":
            reader.execution_options(isolation_level="REPEATABLE READ")
        writer = session.connection()
        _make_room(writer)
        for table in metadata.sorted_tables:
            batch = _LARGE_ROWS.get(table.name, _ROWS_AT_ONCE)
            result = reader.execute(select(table).execution_options(yield_per=batch))
            for rows in result.mappings().partitions():
                writer.execute(table.insert(), [dict(row) for row in rows])
        _forget_workers(writer)
        if writer.dialect.name == "postgresql":
            _advance_sequences(writer)


def _make_room(connection: Connection) -> None:
    """Empty the target database, unless it has users. Without any, it holds nothing to keep."""
    if connection.scalar(select(func.count()).select_from(metadata.tables["users"])):
        raise Refused("This database holds an arena with users. Restore into an empty one.")
    for table in reversed(metadata.sorted_tables):
        connection.execute(delete(table))


def _forget_workers(connection: Connection) -> None:
    jobs, matches = metadata.tables["jobs"], metadata.tables["matches"]
    connection.execute(delete(metadata.tables["slots"]))
    connection.execute(update(jobs).values(lease=None, leased_until=None))
    connection.execute(update(matches).where(matches.c.status == "running").values(status="queued"))


def _advance_sequences(connection: Connection) -> None:
    for table in metadata.sorted_tables:
        if (column := table.autoincrement_column) is not None:
            sequence = func.pg_get_serial_sequence(table.name, column.name)
            following = func.coalesce(func.max(column), 0) + 1
            connection.execute(select(func.setval(sequence, following, False)))
