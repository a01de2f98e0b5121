"""What a student is told of their own place in a tournament, on its page and by the API."""

from dataclasses import dataclass

from sqlalchemy.orm import Session

from raurau_platform.accounts.models import User
from raurau_platform.grading.grades import Forfeits, GradeStatus
from raurau_platform.storage.columns import now
from raurau_platform.tournaments import entries
from raurau_platform.tournaments.forfeits import forfeits_of
from raurau_platform.tournaments.models import Tournament
from raurau_platform.tournaments.records import record_of
from raurau_platform.tournaments.status import Record, Status


@dataclass(frozen=True)
class OwnEntry:
    record: Record
    """The one that their grade comes from: their own, or that of `team_author`."""
    team_author: User | None
    is_listed: bool
    is_shut_out: bool
    may_enter: bool
    needs_code: bool
    forfeits: Forfeits | None

    @property
    def status(self) -> Status:
        return self.record.status

    @property
    def reason(self) -> str:
        """As in the grades. But why a bot failed can quote its code, so a team mate is not told."""
        is_private = self.team_author and self.status.grade == GradeStatus.FAILED
        return "" if is_private else self.status.reason or str(self.forfeits or "")


def own_entry(session: Session, tournament: Tournament, user: User) -> OwnEntry:
    author = entries.team_author(session, tournament, user.id)
    record = record_of(session, tournament, (author or user).id)
    is_listed = entries.is_listed(session, tournament, user.id)
    is_new = not (is_listed or record.entry)
    is_shut_out = is_new and entries.is_shut_out(session, tournament, user)
    may_enter = entries.is_open_to(tournament, user.id, now()) and not (
        author or is_shut_out or record.status.grade == GradeStatus.DISQUALIFIED
    )
    entry, forfeits = record.entry, None
    if entry and entry.number:
        forfeits = forfeits_of(session, tournament, entry).get(entry.number)
    needs_code = may_enter and is_new and entries.needs_code(session, tournament, user)
    return OwnEntry(record, author, is_listed, is_shut_out, may_enter, needs_code, forfeits)
