"""Backups. One is a SQLite database, whatever it was made from, so it restores into either kind."""

import shutil
import tempfile
from contextlib import closing
from pathlib import Path

from sqlalchemy import Connection, delete, func, inspect, select, update
from sqlalchemy.exc import DatabaseError

from raurau_platform.core.errors import Refused
from raurau_platform.core.settings import Settings
from raurau_platform.services.models import metadata
from raurau_platform.storage.database import Database, sqlite_url
from raurau_platform.storage.schema import is_current, migrate

_ROWS_AT_ONCE = 1000
# A row here can be a whole upload.
_LARGE_ROWS = {"code": 4, "recordings": 50, "reports": 50}


def back_up(settings: Settings, path: Path) -> None:
    """Copy one consistent moment of a live arena. The file appears whole or not at all."""
    settings.require_arena()
    if not settings.database_url and path.resolve() == settings.sqlite_file.resolve():
        raise Refused("That file is the arena's database itself. Choose another name.")
    if not path.parent.is_dir():
        raise Refused(f"There is no folder {path.parent}.")
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".raurau-") as folder:
        draft = Path(folder, "backup")
        draft.touch(mode=0o600)
        with closing(Database.of(settings)) as source, closing(Database(sqlite_url(draft))) as copy:
            if not is_current(source):
                raise Refused("This database is empty or older. Back it up with its own release.")
            migrate(copy)
            _copy_rows(source, copy)
        draft.replace(path)


def restore_backup(settings: Settings, path: Path) -> None:
    """The backup is migrated in a copy, so one from an older release stays as it is."""
    with tempfile.TemporaryDirectory(prefix="raurau-") as folder:
        draft = Path(shutil.copyfile(path, Path(folder, "backup")))
        with closing(Database(sqlite_url(draft))) as source:
            _require_a_backup(source, path)
            migrate(source)
            settings.make_data_folder()
            with closing(Database.of(settings)) as target:
                migrate(target)
                _copy_rows(source, target)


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
    """An arena that has been started but has no user yet holds nothing worth keeping."""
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
