"""A tournament's class list: one link for each student, which ties an account to their name."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from secrets import token_urlsafe
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from raurau_platform.accounts.models import User
from raurau_platform.bots.ownership import lock_bots_of
from raurau_platform.core.errors import Conflict, NotFound
from raurau_platform.grading.class_lists.reading import (
    ParsedList,
    SkippedLine,
)
from raurau_platform.grading.class_lists.rows import MAX_STUDENTS, too_many_students
from raurau_platform.grading.class_lists.updating import Change, LineChange, compare_lists
from raurau_platform.grading.grades import GradeStatus
from raurau_platform.grading.student import Student
from raurau_platform.storage.columns import now
from raurau_platform.tournaments.entries import is_open_to, lock_tournament
from raurau_platform.tournaments.hand_ins import collect_uploads, sync_entry
from raurau_platform.tournaments.models import Entry, Invitation, Tournament
from raurau_platform.tournaments.records import Records
from raurau_platform.tournaments.status import Record, Status

_WHY_SKIPPED = {
    Change.LISTED: "on the list already",
    Change.AMBIGUOUS: "its identifiers match two students, or another line's",
}


@dataclass(frozen=True)
class Invitee:
    """A student on the class list, with the record that counts for them: theirs or their team's."""

    invitation: Invitation
    record: Record

    @property
    def entry(self) -> Entry | None:
        return self.record.entry

    @property
    def status(self) -> Status:
        return self.record.status

    @property
    def reason(self) -> str:
        """Why they have no bot in play, if so."""
        if self.status.reason or self.status.grade != GradeStatus.ABSENT:
            return self.status.reason
        return "No bot was entered." if self.invitation.entrant_id else "The link was not used."

    @property
    def student(self) -> Student:
        return self.invitation.student

    @property
    def secret(self) -> str | None:
        """The secret of their link, or None once the link is used."""
        return None if self.invitation.user else self.invitation.secret

    @property
    def state(self) -> str:
        """Their status in the words of the API's class list."""
        status, user = self.status, self.invitation.user
        if user and user.deleted:
            return "account deleted"
        match status.grade:
            case GradeStatus.ABSENT:
                return "not entered" if self.invitation.entrant_id else "link not used"
            case GradeStatus.FAILED:
                return "no working bot"
            case GradeStatus.WITHDRAWN | GradeStatus.DISQUALIFIED:
                return "out"
        return "entered" if status.version else "checking"


def invitations_of(
    session: Session, tournament: Tournament, removed: bool = False
) -> list[Invitation]:
    query = select(Invitation).filter_by(tournament_id=tournament.id, removed=removed)
    return list(session.scalars(query.order_by(Invitation.id)))


def class_list(
    session: Session, tournament: Tournament, records: Records | None = None, removed: bool = False
) -> list[Invitee]:
    """Each student with their status. Pass `records` if they have been read already."""
    records = records or Records(session, tournament)
    rows = invitations_of(session, tournament, removed)
    return [Invitee(each, records.of(each.entrant_id)) for each in rows]


def compare_with_list(
    session: Session, tournament: Tournament, newer: Mapping[int, Student]
) -> dict[int, LineChange]:
    """What each line would change. `listed` is the id of an invitation."""
    return compare_lists(newer, {e.id: e.student for e in invitations_of(session, tournament)})


class Invited(NamedTuple):
    added: int
    updated: int
    skipped: list[SkippedLine]


def invite(
    session: Session,
    tournament: Tournament,
    found: ParsedList,
    lines: Collection[int] | None = None,
) -> Invited:
    """Add or update the students on these lines. With no lines, do so for all that leave no doubt.

    An updated student keeps their link, their account and their entry.
    """
    if tournament.status == "cancelled":
        raise Conflict("This tournament is cancelled.")
    new, updated, skipped = [], 0, list(found.skipped)
    for line, each in compare_with_list(session, tournament, found.students).items():
        if lines is not None and line not in lines:
            continue
        if each.change is Change.LISTED or (each.change is Change.AMBIGUOUS and lines is None):
            skipped.append(SkippedLine(line, found.students[line].name, _WHY_SKIPPED[each.change]))
        elif each.change is Change.UPDATED:
            session.get_one(Invitation, each.listed).student = each.student
            updated += 1
        else:
            new.append(each.student)
    require_room(session, tournament, len(new))
    for student in new:
        session.add(Invitation(tournament=tournament, secret=new_secret(), student=student))
    if new and tournament.listed_only is None:
        tournament.listed_only = True
    return Invited(len(new), updated, sorted(skipped))


def require_room(session: Session, tournament: Tournament, more: int) -> None:
    if len(invitations_of(session, tournament)) + more > MAX_STUDENTS:
        raise too_many_students()


def new_secret() -> str:
    return token_urlsafe(16)


def unlink(invitation: Invitation) -> None:
    """Detach a student from their account and give them a new link. The account's entry stays."""
    invitation.user_id, invitation.secret = None, new_secret()


def invitation_of(session: Session, tournament: Tournament, user: User) -> Invitation | None:
    """This user's place on the list. A removed one is unlinked, so they can accept another."""
    own = select(Invitation).filter_by(tournament_id=tournament.id, user_id=user.id)
    found = session.scalar(own)
    if found and found.removed:
        unlink(found)
        session.flush()
        return None
    return found


def find_invitation(session: Session, secret: str, user: User | None = None) -> Invitation:
    """The invitation of a link, if it can be accepted or this user has accepted it already."""
    invitation = session.scalar(select(Invitation).filter_by(secret=secret, removed=False))
    if invitation is None:
        raise NotFound("This link is not, or no longer, an invitation. Ask the organiser for one.")
    if user and invitation.user_id == user.id:
        return invitation
    if invitation.user_id:
        raise Conflict("This invitation has been used. If that was you, sign in.")
    if not invitation.is_open:
        raise Conflict("This tournament's entries are closed. The organiser can let you in late.")
    return invitation


def accept(session: Session, secret: str, user: User) -> Tournament:
    lock_bots_of(session, user.id)  # or an upload that is being stored could be missed
    tournament = lock_tournament(session, find_invitation(session, secret, user).tournament_id)
    invitation = find_invitation(session, secret, user)
    if invitation_of(session, tournament, user) not in (None, invitation):
        raise Conflict("This account has accepted another student's invitation. Sign out first.")
    invitation.user_id = user.id
    update_entries(session, invitation)
    return tournament


def update_entries(
    session: Session,
    student: Invitation,
    former: Iterable[int | None] = (),
    at: datetime | None = None,
) -> None:
    """Bring entries in step with a changed student: of their accounts, and of their `former` ones.

    `at` is a moment that the student's time to enter includes, if that is not the present.
    """
    tournament, moment = student.tournament, at or now()
    session.flush()
    session.expire(tournament, ["extensions"])
    if not student.removed and is_open_to(tournament, student.entrant_id, moment):
        collect_uploads(session, tournament, student.entrant_id)
    for user_id in dict.fromkeys([student.user_id, student.author_id, *former]):
        sync_entry(session, tournament, user_id, moment)
