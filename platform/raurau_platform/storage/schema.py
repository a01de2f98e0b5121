"""Bringing a database up to this release's tables."""

import logging
import sqlite3
from contextlib import closing
from functools import cache
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection

from raurau.files import atomic_write
from raurau_platform.core.errors import Refused
from raurau_platform.core.settings import Settings
from raurau_platform.storage.database import Database, lock
from raurau_platform.storage.requirements import require_usable_sqlite

log = logging.getLogger(__name__)


_MIGRATIONS = Path(__file__).with_name("migrations")


def alembic_config(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    return config


@cache
def _revisions() -> list[str]:
    """Those of all migrations, the latest first."""
    return [script.revision for script in ScriptDirectory(str(_MIGRATIONS)).walk_revisions()]


def _revision_of(connection: Connection) -> str | None:
    return MigrationContext.configure(connection).get_current_revision()


def is_current(database: Database) -> bool:
    """Whether the database has this release's tables. One from a later release is refused."""
    with database.engine.connect() as connection:
        revision = _revision_of(connection)
    if revision and revision not in _revisions():
        raise Refused("This database was written by a newer raurau. Upgrade this one.")
    return revision == _revisions()[0]


def open_database(settings: Settings) -> Database:
    """Open an arena's database, and create or migrate it as needed."""
    if not settings.database_url:
        require_usable_sqlite(settings.data)
    settings.make_data_folder()
    database = Database.of(settings)
    if not settings.database_url and not is_current(database):
        _keep_a_copy(database, settings.sqlite_file)
    migrate(database)
    return database


def _keep_a_copy(database: Database, file: Path) -> None:
    """Copy a SQLite database that is about to be migrated, so that a host can go back."""
    with database.write() as session:  # nobody else migrates it meanwhile
        if (revision := _revision_of(session.connection())) in (None, _revisions()[0]):
            return
        copy = file.with_name(f"before-upgrade-{revision}.sqlite3")
        with (
            atomic_write(copy, private=True) as draft,
            closing(sqlite3.connect(file)) as source,
            closing(sqlite3.connect(draft)) as target,
        ):
            source.backup(target)
    log.info("The database is being upgraded. %s is a copy of it as it was.", copy)


def migrate(database: Database) -> None:
    """Run the migrations that this database lacks, all or none."""
    if not is_current(database):
        with database.write() as session:
            lock(session, "migrate")
            command.upgrade(alembic_config(session.connection()), "head")
