"""Raises `Tournament.revision` whenever a commit changes something that the tournament shows.

Caches compare that number. No code has to call this module: it listens to every write made
through a session, bulk statements included. A table with a `tournament_id` column is watched
automatically. Any other table that a tournament shows must be added to `_WATCHED`.
"""

from collections import defaultdict
from collections.abc import Iterable
from secrets import randbelow
from typing import Any

from sqlalchemy import Connection, Executable, bindparam, event, inspect, select, union
from sqlalchemy.orm import Mapper, ORMExecuteState, Session, SessionTransaction

from raurau_platform.bots.models import Version
from raurau_platform.storage.columns import Base
from raurau_platform.storage.database import add_up, lock
from raurau_platform.tournaments.models import (
    AuditEntry,
    Entry,
    FixtureMatch,
    HandIn,
    Invitation,
    RevisionShard,
    Tournament,
)

# A commit adds to one shard, picked at random, so that slots seldom wait for each other's row.
_SHARDS = 64
# The step is random too. A database restored from a backup would otherwise count through the
# same revisions again, and be served the files that were cached for them.
_LARGEST_STEP = 2**20

# For each table, what its rows belong to, and the column that holds that thing's id.
_WATCHED = {
    "tournaments": ("tournament", "id"),
    "users": ("user", "id"),
    "bots": ("bot", "id"),
    "versions": ("version", "id"),
    "matches": ("match", "id"),
    "recordings": ("match", "match_id"),
}

_IDS = bindparam("ids", expanding=True, type_=Entry.id.type)
_VERSIONS_SHOWN = [
    select(table.tournament_id).join(Version, Version.id == table.version_id)
    for table in (Entry, HandIn)
]
# The ids of the tournaments that show any of the given users, bots, versions or matches.
_TOURNAMENTS_SHOWING: dict[str, Executable] = {
    "user": union(
        select(Tournament.id).where(Tournament.organiser_id.in_(_IDS)),
        select(Entry.tournament_id).where(Entry.user_id.in_(_IDS)),
        select(Invitation.tournament_id).where(Invitation.user_id.in_(_IDS)),
        select(AuditEntry.tournament_id).where(AuditEntry.actor_id.in_(_IDS)),
    ),
    "bot": union(*(each.where(Version.bot_id.in_(_IDS)) for each in _VERSIONS_SHOWN)),
    "version": union(*(each.where(Version.id.in_(_IDS)) for each in _VERSIONS_SHOWN)),
    "match": select(FixtureMatch.tournament_id).where(FixtureMatch.match_id.in_(_IDS)),
}


def watched_as(table: Any) -> tuple[str, str] | None:
    """What a table's rows belong to and the column with its id, or None if it is not watched."""
    if "tournament_id" in table.c and table.name != RevisionShard.__tablename__:
        return "tournament", "tournament_id"
    return _WATCHED.get(table.name)


def _note_change(session: Session, subject: str, ids: Iterable[int]) -> None:
    session.info.setdefault("changed", defaultdict(set))[subject].update(ids)


def _note_deletion(session: Session, subject: str, ids: Iterable[int]) -> None:
    """Look the tournaments up at once, since the rows that lead to them are about to go."""
    if found := _tournaments_showing(session, subject, ids):
        _note_change(session, "tournament", found)


def _tournaments_showing(session: Session, subject: str, ids: Iterable[int]) -> set[int]:
    if subject == "tournament":
        return set(ids)
    return set(session.connection().scalars(_TOURNAMENTS_SHOWING[subject], {"ids": list(ids)}))


@event.listens_for(Base, "after_insert", propagate=True)
@event.listens_for(Base, "after_update", propagate=True)
def _on_row_written(mapper: Mapper[Any], connection: Connection, row: Any) -> None:
    session, watched = inspect(row).session, watched_as(mapper.local_table)
    if watched and session.is_modified(row, include_collections=False):
        _note_change(session, watched[0], [getattr(row, watched[1])])


@event.listens_for(Base, "before_delete", propagate=True)
def _on_row_deleted(mapper: Mapper[Any], connection: Connection, row: Any) -> None:
    if watched := watched_as(mapper.local_table):
        _note_deletion(inspect(row).session, watched[0], [getattr(row, watched[1])])


@event.listens_for(Session, "do_orm_execute")
def _on_bulk_statement(state: ORMExecuteState) -> None:
    statement: Any = state.statement
    if not (statement.is_dml and (watched := watched_as(statement.table))):
        return
    session, (subject, column) = state.session, watched
    if state.is_insert or statement.whereclause is None:  # it could concern any of them
        _note_change(session, "tournament", session.scalars(select(Tournament.id)))
    else:
        ids = session.scalars(select(statement.table.c[column]).where(statement.whereclause))
        (_note_deletion if state.is_delete else _note_change)(session, subject, ids)


@event.listens_for(Session, "before_commit")
def _raise_revisions(session: Session) -> None:
    """These are a transaction's last locks, taken in a fixed order, so they cannot deadlock."""
    session.flush()
    changed = session.info.pop("changed", {})
    # A rename that commits beside a new entry would not see that entry, and so miss its tournament.
    if changed.keys() - {"match"}:
        lock(session, "revisions", shared="tournament" not in changed)
    ids = {id for each in changed.items() for id in _tournaments_showing(session, *each)}
    step = {"shard": randbelow(_SHARDS), "total": 1 + randbelow(_LARGEST_STEP)}
    add_up(session, RevisionShard, [{"tournament_id": id, **step} for id in ids])
    for id in ids:
        if loaded := session.identity_map.get(session.identity_key(Tournament, id)):
            session.expire(loaded, ["revision"])


@event.listens_for(Session, "after_transaction_end")
def _forget_changes(session: Session, transaction: SessionTransaction) -> None:
    if transaction.parent is None:
        session.info.pop("changed", None)
