"""What happens at every start, and matters on the first one and after an upgrade."""

from sqlalchemy.orm import Session

from raurau import Rules
from raurau_platform.accounts.links import make_link
from raurau_platform.accounts.users import count_admins
from raurau_platform.bots.house import enter_house_bots
from raurau_platform.core.settings import Settings
from raurau_platform.ladders.manage import add_ladder
from raurau_platform.policy.models import Arena
from raurau_platform.services import models  # noqa: F401  (foreign keys need every table)
from raurau_platform.storage.database import Database, lock
from raurau_platform.storage.schema import migrate
from raurau_sandbox import Clock


def open_arena(settings: Settings) -> Database:
    """The arena's database, created and migrated as needed."""
    settings.make_data_folder()
    database = Database.of(settings)
    migrate(database)
    with database.write() as session:
        lock(session, "setup")
        if session.get(Arena, 1) is None:
            _create_arena(session)
        enter_house_bots(session)
    return database


def first_admin_link(database: Database) -> str | None:
    """The secret of a new link that creates the admin, unless there is one."""
    with database.write() as session:
        return None if count_admins(session) else make_link(session, None)


def _create_arena(session: Session) -> None:
    session.add(Arena(id=1))
    add_ladder(session, "duel", Rules(players=2), Clock(), share=80)
    add_ladder(session, "table", Rules(players=4), Clock(), share=20)
