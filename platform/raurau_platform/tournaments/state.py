"""Telling whether a tournament has changed, so that what is made of it is made once."""

from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from typing import Any

from sqlalchemy import Select, bindparam, func, select
from sqlalchemy.orm import Session

from raurau_platform.accounts.models import User
from raurau_platform.bots.models import Bot, Version
from raurau_platform.queue.intakes import has_cleared
from raurau_platform.queue.models import Job
from raurau_platform.storage.columns import Base, now
from raurau_platform.tournaments.entries import last_deadline
from raurau_platform.tournaments.models import (
    AuditEntry,
    Booking,
    Entry,
    Invitation,
    Tournament,
)

Query = Select[*tuple[Any, ...]]

_ID = bindparam("id", type_=Entry.tournament_id.type)
_LAST_ACT = select(func.max(AuditEntry.id)).where(AuditEntry.tournament_id == _ID)


def stage_of(session: Session, tournament: Tournament) -> tuple[object, ...]:
    """It moves at the deadline, the start, the end and every act. Its cost is one small query."""
    last_act = session.connection().scalar(_LAST_ACT, {"id": tournament.id})
    own = (getattr(tournament, column.key) for column in Tournament.__mapper__.column_attrs)
    return tournament.state, repr(list(own)), last_act


def state_of(session: Session, tournament: Tournament) -> str:
    """A digest that moves with anything that a tournament's pages or downloads show."""
    digest = sha256(repr(stage_of(session, tournament)).encode())
    if tournament.state == "closed" or tournament.extensions:
        last = last_deadline(tournament)
        digest.update(bytes([has_cleared(session, last), now() > last]))
    ids = {"id": tournament.id, "organiser_id": tournament.organiser_id}
    takes_uploads = tournament.status == "waiting" or bool(tournament.extensions)
    for query in _queries(tournament.status == "running", takes_uploads):
        rows = session.connection().execute(query, ids)
        digest.update(repr(sorted(repr(tuple(row)) for row in rows)).encode())
    return digest.hexdigest()


@cache
def _queries(is_running: bool, takes_uploads: bool) -> list[Query]:
    """Building them takes longer than running them."""
    return list(_sources(is_running, takes_uploads))


def _sources(is_running: bool, takes_uploads: bool) -> Iterator[Query]:
    for table in Base.metadata.tables.values():
        if "tournament_id" in table.c and table is not Booking.__table__:
            yield select(table).where(table.c.tournament_id == _ID)
    entrants = select(Entry.user_id).where(Entry.tournament_id == _ID)
    invited = select(Invitation.user_id).where(Invitation.tournament_id == _ID)
    actors = select(AuditEntry.actor_id).where(AuditEntry.tournament_id == _ID)
    named = User.id.in_(entrants.union(invited, actors)) | (User.id == bindparam("organiser_id"))
    yield select(User.id, User.name, User.suspended, User.deleted).where(named)
    # An entry that has swapped bots can fall back on the earlier one.
    entered = select(Entry.bot_id).where(Entry.tournament_id == _ID)
    fallbacks = entered.join(Entry.version).with_only_columns(Version.bot_id)
    bots = entered.union(fallbacks)
    yield select(Bot.id, Bot.name, Bot.suspended).where(Bot.id.in_(bots))
    if takes_uploads:
        yield select(Version.id, Version.status, Version.size).where(Version.bot_id.in_(bots))
    if is_running:
        # A match changes only while it has a job.
        booked = Booking.tournament_id == _ID
        is_ours = select(Booking.match_id).where(Booking.match_id == Job.match_id, booked).exists()
        yield select(Job.match_id, Job.lease.is_(None)).where(is_ours)
        yield select(func.max(Booking.match_id)).where(booked)
