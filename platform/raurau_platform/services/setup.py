"""Opening an arena at each start: creating it the first time, and migrating after an upgrade."""

import logging

from sqlalchemy.orm import Session

from raurau import Rules
from raurau_platform.accounts.links import make_link
from raurau_platform.accounts.users import count_admins
from raurau_platform.bots.house import add_house_versions
from raurau_platform.core.settings import Settings
from raurau_platform.ladders.fitting import refit_in_transaction
from raurau_platform.ladders.manage import add_ladder, all_ladders
from raurau_platform.ladders.totals import rebuild_totals
from raurau_platform.policy.models import Arena
from raurau_platform.services import models  # noqa: F401  (foreign keys need every table)
from raurau_platform.services.lifecycle import make_active
from raurau_platform.storage.database import Database, lock
from raurau_platform.storage.schema import open_database
from raurau_platform.tournaments.house_upgrades import upgrade_house_entries
from raurau_sandbox import Clock

log = logging.getLogger(__name__)


def open_arena(settings: Settings) -> Database:
    """The arena's database, created and migrated as needed."""
    database = open_database(settings)
    with database.write() as session:
        lock(session, "setup")
        if session.get(Arena, 1) is None:
            _create_arena(session)
        for version in add_house_versions(session):
            make_active(session, version, "")
            upgrade_house_entries(session, version)
        _refit_after_upgrade(session, settings)
    return database


def first_admin_link(database: Database) -> str | None:
    """The secret of a new link that creates the admin, unless there is one."""
    with database.write() as session:
        return None if count_admins(session) else make_link(session, None)


def _refit_after_upgrade(session: Session, settings: Settings) -> None:
    for ladder in (ladder for ladder in all_ladders(session) if ladder.needs_rebuild):
        log.info("Fitting the ladder %s anew, after the upgrade.", ladder.name)
        rebuild_totals(session, ladder)
        session.flush()
        refit_in_transaction(session, ladder, settings)


def _create_arena(session: Session) -> None:
    session.add(Arena(id=1))
    add_ladder(session, "duel", Rules(players=2), Clock(), share=80)
    add_ladder(session, "table", Rules(players=4), Clock(), share=20)
