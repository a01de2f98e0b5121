"""Changes for one student: more time, a shared entry, a corrected name."""

from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from raurau_platform.accounts.models import User
from raurau_platform.accounts.users import user_named
from raurau_platform.bots.models import Bot
from raurau_platform.brackets.formats import ROUND_ROBIN
from raurau_platform.core.errors import Conflict, NotFound, Refused
from raurau_platform.core.names import clean_name
from raurau_platform.core.times import format_utc
from raurau_platform.grading.class_lists.reading import (
    LONGEST_DETAILS,
    LONGEST_NAME,
)
from raurau_platform.grading.class_lists.updating import Change
from raurau_platform.grading.grades import GradeStatus
from raurau_platform.grading.identifiers import with_details
from raurau_platform.storage.columns import LAST_YEAR, MAX_ID, now
from raurau_platform.tournaments.invitations import (
    compare_with_list,
    invitation_of,
    invitations_of,
    new_secret,
    require_room,
    update_entries,
)
from raurau_platform.tournaments.models import Entry, Invitation, Tournament
from raurau_platform.tournaments.records import record_of


def find(
    session: Session, tournament: Tournament, student_id: int | None, removed: bool = False
) -> Invitation:
    is_id = student_id and 0 < student_id <= MAX_ID
    student = session.get(Invitation, student_id) if is_id else None
    if student is None or (student.tournament_id, student.removed) != (tournament.id, removed):
        raise NotFound(f"That student is not {'among the removed' if removed else 'on this list'}.")
    return student


def student_for_account(session: Session, tournament: Tournament, name: str) -> Invitation:
    """The student who has this account. If the class list has none, they are added to it."""
    user = user_named(session, name)
    listed = invitations_of(session, tournament)
    student = next((each for each in listed if each.author_id == user.id), None)
    student = student or invitation_of(session, tournament, user)
    if student is None:
        require_room(session, tournament, 1)
        student = Invitation(name=user.name, details="", secret=new_secret(), user_id=user.id)
        student.tournament = tournament
        session.add(student)
        update_entries(session, student)
    return student


def extend(session: Session, student: Invitation, until: datetime | None) -> str:
    """Give a student their own deadline, or end it now if `until` is None. Returns a log note."""
    tournament = student.tournament
    if until is None:
        if not (student.until and student.until > now()):
            raise Conflict("This student has no extra time that could be ended.")
        student.until = now() if now() > tournament.deadline else None
        return "It has been ended."
    if until <= tournament.deadline or until.year > LAST_YEAR:
        raise Refused(
            f"Give a time after the tournament's deadline, {format_utc(tournament.deadline)}."
        )
    record = record_of(session, tournament, student.entrant_id)
    if not record.hand_ins and not _has_uploaded(session, student) and until <= now():
        raise Refused("This student has not uploaded anything, so give a time in the future.")
    if record.status.grade == GradeStatus.DISQUALIFIED:
        raise Conflict("This student's entry is disqualified.")
    if student.entrant_id and session.get_one(User, student.entrant_id).deleted:
        raise Conflict("This student's account is deleted. Make them a new link first.")
    if tournament.status != "waiting" and tournament.kind != ROUND_ROBIN:
        raise Conflict("Only a round robin can take an entry after its start.")
    if record.entry and record.entry.number:
        raise Conflict("This student's entry has played already, and a result always stands.")
    student.until = until
    return f"It is now {format_utc(until)}."


def _has_uploaded(session: Session, student: Invitation) -> bool:
    own = select(Bot.id).where(Bot.owner_id == (student.entrant_id or 0))
    return session.scalar(own) is not None


def tie(student: Invitation, entry_id: int | None) -> Entry:
    entry = next((e for e in student.tournament.entries if e.id == entry_id and e.user_id), None)
    if entry is None:
        raise NotFound("No author has such an entry in this tournament.")
    student.author_id = entry.user_id
    return entry


def correct(student: Invitation, name: str, details: str | None) -> None:
    student.name = clean_name(name, "A student's name", LONGEST_NAME)
    if details is not None:
        details = details.strip() and clean_name(details, "The details", LONGEST_DETAILS)
        if details != student.details:
            student.student = with_details(student.student, details)


def restore(session: Session, student: Invitation) -> None:
    (found,) = compare_with_list(session, student.tournament, {0: student.student}).values()
    if found.change in (Change.LISTED, Change.UPDATED):
        raise Conflict(f"{student.name} has been added again since. Remove that one first.")
    require_room(session, student.tournament, 1)
    student.removed = False
