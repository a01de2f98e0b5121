"""All tables, and bringing a database up to them."""

from importlib import import_module
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection

from raurau_platform.errors import Refused
from raurau_platform.storage.columns import Base
from raurau_platform.storage.database import Database, lock

SUBJECTS = ("accounts", "arena", "bots", "jobs", "ladders", "matches", "practice")

for _subject in SUBJECTS:
    import_module(f"raurau_platform.{_subject}.models")

metadata = Base.metadata


def alembic_config(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    folder = Path(__file__).with_name("migrations")
    config.set_main_option("script_location", str(folder).replace("%", "%%"))
    return config


def migrate(database: Database) -> None:
    """Run the migrations that this database lacks, all or none."""
    with database.write() as session:
        lock(session, "migrate")
        connection = session.connection()
        config = alembic_config(connection)
        known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
        if MigrationContext.configure(connection).get_current_revision() not in {None, *known}:
            raise Refused("This database was written by a newer raurau. Upgrade this one.")
        command.upgrade(config, "head")
