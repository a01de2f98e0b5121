"""A tournament's class list: one link for each student, which ties an account to their name."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from secrets import token_urlsafe

from sqlalchemy import select
from sqlalchemy.orm import Session

from raurau_platform.accounts.models import User
from raurau_platform.brackets.sheet import Student
from raurau_platform.core.errors import Conflict, NotFound
from raurau_platform.storage.columns import now
from raurau_platform.tournaments.class_lists.reading import (
    ParsedList,
    SkippedLine,
    is_same_student,
    namesake_key,
)
from raurau_platform.tournaments.class_lists.rows import MAX_STUDENTS, too_many_students
from raurau_platform.tournaments.entries import awaits_check, is_open_to, locked, obstacle
from raurau_platform.tournaments.models import Entry, Invitation, Tournament

LISTED, NAMESAKE, NEW = "on the list already", "a namesake is on the list", "new"


@dataclass(frozen=True)
class Invitee:
    invitation: Invitation
    entry: Entry | None

    @property
    def student(self) -> Student:
        return Student(self.invitation.name, self.invitation.details)

    @property
    def secret(self) -> str | None:
        """That of the link, until it is used."""
        return None if self.invitation.user else self.invitation.secret

    @property
    def state(self) -> str:
        if self.invitation.user and self.invitation.user.deleted:
            return "account deleted"
        if self.entry is None and self.invitation.refusal:
            return "no working bot"
        if self.entry is None:
            return "not entered" if self.invitation.user else "link not used"
        if self.entry.out_in_round is not None:
            return "out"
        if not self.entry.number and obstacle(self.entry):
            return "checking" if awaits_check(self.entry) else "no working bot"
        return "entered"


def class_list(session: Session, tournament: Tournament, removed: bool = False) -> list[Invitee]:
    query = select(Invitation).filter_by(tournament_id=tournament.id, removed=removed)
    entries = {entry.user_id: entry for entry in tournament.entries if entry.user_id}
    return [
        Invitee(each, entries.get(each.author_id or 0) or entries.get(each.user_id or 0))
        for each in session.scalars(query.order_by(Invitation.id))
    ]


def compare_with_list(
    session: Session, tournament: Tournament, found: ParsedList
) -> dict[int, str]:
    """For each line: `LISTED`, `NAMESAKE` or `NEW`."""
    namesakes = defaultdict(list)
    for each in class_list(session, tournament):
        namesakes[namesake_key(each.student)].append(each.student)

    def mark(student: Student) -> str:
        others = namesakes[namesake_key(student)]
        is_listed = any(is_same_student(student, other) for other in others)
        return LISTED if is_listed else NAMESAKE if others else NEW

    return {line: mark(student) for line, student in found.students.items()}


def invite(
    session: Session,
    tournament: Tournament,
    found: ParsedList,
    lines: Collection[int] | None = None,
) -> tuple[int, list[SkippedLine]]:
    """Add the students on these lines, or all. Returns how many, and the lines left out."""
    if tournament.status == "cancelled":
        raise Conflict("This tournament is cancelled.")
    marks = compare_with_list(session, tournament, found)
    chosen = {n: each for n, each in found.students.items() if lines is None or n in lines}
    new = [student for line, student in chosen.items() if marks[line] != LISTED]
    require_room(session, tournament, len(new))
    for student in new:
        session.add(Invitation(tournament=tournament, secret=new_secret(), **vars(student)))
    listed = [SkippedLine(n, each.name, LISTED) for n, each in chosen.items() if marks[n] == LISTED]
    return len(new), sorted(found.skipped + listed)


def require_room(session: Session, tournament: Tournament, more: int) -> None:
    if len(class_list(session, tournament)) + more > MAX_STUDENTS:
        raise too_many_students()


def new_secret() -> str:
    return token_urlsafe(16)


def unlink(invitation: Invitation) -> None:
    """The old link stops working. An account or an entry that was made with it stays."""
    invitation.user_id, invitation.secret, invitation.refusal = None, new_secret(), None


def invitation_of(session: Session, tournament: Tournament, user: User) -> Invitation | None:
    """A name that was removed lets go of the account here, so that another can take it."""
    own = select(Invitation).filter_by(tournament_id=tournament.id, user_id=user.id)
    found = session.scalar(own)
    if found and found.removed:
        unlink(found)
        session.flush()
        return None
    return found


def note_upload(session: Session, user: User, arrived_at: datetime, refusal: str | None) -> None:
    """So that the grades tell a student who tried in time from one who never did."""
    for invitation in session.scalars(select(Invitation).filter_by(user_id=user.id)):
        if is_open_to(invitation.tournament, user.id, arrived_at):
            invitation.refusal = refusal


def deadline_of(invitation: Invitation) -> datetime:
    return max(invitation.tournament.deadline, invitation.until or invitation.tournament.deadline)


def find_invitation(session: Session, secret: str, user: User | None = None) -> Invitation:
    """One that can be accepted, or that this user has accepted already."""
    invitation = session.scalar(select(Invitation).filter_by(secret=secret, removed=False))
    if invitation is None:
        raise NotFound("This link is not, or no longer, an invitation. Ask the organiser for one.")
    if user and invitation.user_id == user.id:
        return invitation
    if invitation.user_id:
        raise Conflict("This invitation has been used. If that was you, sign in.")
    if invitation.tournament.has_ended or deadline_of(invitation) <= now():
        raise Conflict("This tournament's entries are closed. The organiser can let you in late.")
    return invitation


def accept(session: Session, secret: str, user: User) -> Tournament:
    tournament = locked(session, find_invitation(session, secret, user).tournament_id)
    invitation = find_invitation(session, secret, user)
    if invitation_of(session, tournament, user) not in (None, invitation):
        raise Conflict("This account has accepted another student's invitation. Sign out first.")
    invitation.user_id = user.id
    return tournament
