"""Bringing a database up to this release's tables."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection

from raurau_platform.core.errors import Refused
from raurau_platform.storage.database import Database, lock


def alembic_config(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    folder = Path(__file__).with_name("migrations")
    config.set_main_option("script_location", str(folder).replace("%", "%%"))
    return config


def is_current(database: Database) -> bool:
    """Whether the database has this release's tables. One from a later release is refused."""
    with database.engine.connect() as connection:
        scripts = ScriptDirectory.from_config(alembic_config(connection))
        revision = MigrationContext.configure(connection).get_current_revision()
    if revision and revision not in {script.revision for script in scripts.walk_revisions()}:
        raise Refused("This database was written by a newer raurau. Upgrade this one.")
    return revision == scripts.get_current_head()


def migrate(database: Database) -> None:
    """Run the migrations that this database lacks, all or none."""
    if not is_current(database):
        with database.write() as session:
            lock(session, "migrate")
            command.upgrade(alembic_config(session.connection()), "head")
