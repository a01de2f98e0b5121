"""Reads the records from which `status.py` works out each status."""

from collections import defaultdict

from sqlalchemy import select
from sqlalchemy.orm import Session

from raurau_platform.tournaments.entries import deadline_for, entry_of
from raurau_platform.tournaments.models import Entry, HandIn, Tournament
from raurau_platform.tournaments.status import Record

_IN_ORDER = select(HandIn).order_by(HandIn.arrived_at, HandIn.id)


def record_of(session: Session, tournament: Tournament, user_id: int | None) -> Record:
    """One account's record."""
    own = _IN_ORDER.filter_by(tournament_id=tournament.id, user_id=user_id)
    deadline, entry = deadline_for(tournament, user_id), entry_of(tournament, user_id)
    return Record(session.scalars(own).all(), deadline, tournament.status, entry)


class Records:
    """The records of a whole tournament, read in one query."""

    def __init__(self, session: Session, tournament: Tournament) -> None:
        self._tournament = tournament
        hand_ins = defaultdict[int, list[HandIn]](list)
        for each in session.scalars(_IN_ORDER.filter_by(tournament_id=tournament.id)):
            hand_ins[each.user_id].append(each)
        entries = {entry.user_id: entry for entry in tournament.entries if entry.user_id}
        self.by_user = {
            id: Record(
                hand_ins[id], deadline_for(tournament, id), tournament.status, entries.get(id)
            )
            for id in (*entries, *hand_ins)
        }

    def of(self, user_id: int | None) -> Record:
        return self.by_user.get(user_id or 0) or self._blank(None)

    def of_entry(self, entry: Entry) -> Record:
        return self.of(entry.user_id) if entry.user_id else self._blank(entry)

    def _blank(self, entry: Entry | None) -> Record:
        return Record([], self._tournament.deadline, self._tournament.status, entry)
