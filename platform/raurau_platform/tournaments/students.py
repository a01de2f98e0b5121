"""The exceptions that a class has: more time, a shared entry, a wrong name, a deleted account."""

from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from raurau_platform.accounts.models import User
from raurau_platform.accounts.users import user_named
from raurau_platform.brackets.formats import ROUND_ROBIN
from raurau_platform.brackets.sheet import GradeStatus, Student
from raurau_platform.core.errors import Conflict, NotFound, Refused
from raurau_platform.core.names import clean_name
from raurau_platform.storage.columns import LAST_YEAR, MAX_ID, now
from raurau_platform.tournaments.class_lists.reading import (
    LONGEST_DETAILS,
    LONGEST_NAME,
    is_same_student,
)
from raurau_platform.tournaments.entries import obstacle
from raurau_platform.tournaments.grades import status_of
from raurau_platform.tournaments.invitations import (
    class_list,
    invitation_of,
    new_secret,
    require_room,
)
from raurau_platform.tournaments.models import AuditEntry, Entry, Invitation, Tournament
from raurau_platform.tournaments.receipts import moment_text
from raurau_platform.tournaments.similarity import drop_report


def find(
    session: Session, tournament: Tournament, student_id: int | None, removed: bool = False
) -> Invitation:
    is_id = student_id and 0 < student_id <= MAX_ID
    student = session.get(Invitation, student_id) if is_id else None
    if student is None or (student.tournament_id, student.removed) != (tournament.id, removed):
        raise NotFound(f"That student is not {'among the removed' if removed else 'on this list'}.")
    return student


def of_account(session: Session, tournament: Tournament, name: str) -> Invitation:
    """An account that the class list lacks is put on it, under its own name."""
    user = user_named(session, name)
    tied = (e.invitation for e in class_list(session, tournament))
    student = next((each for each in tied if each.author_id == user.id), None)
    student = student or invitation_of(session, tournament, user)
    if student is None:
        require_room(session, tournament, 1)
        student = Invitation(name=user.name, details="", secret=new_secret(), user_id=user.id)
        student.tournament = tournament
        session.add(student)
        session.flush()
    return student


def extend(student: Invitation, until: datetime | None) -> str:
    """Give a student a deadline of their own, or with none end it now. Returns the act's note."""
    tournament = student.tournament
    if until is None:
        if not (student.until and student.until > now()):
            raise Conflict("This student has no extra time that could be ended.")
        student.until = now() if now() > tournament.deadline else None
        return "It has been ended."
    if until <= tournament.deadline or until.year > LAST_YEAR:
        raise Refused(f"Give a time after the deadline of all, {moment_text(tournament.deadline)}.")
    entries = (e for e in tournament.entries if e.user_id and e.user_id == student.entrant_id)
    entry, note = next(entries, None), f"It is now {moment_text(until)}."
    if entry is None and until <= now():
        raise Refused("This student has not entered yet, so give a time in the future.")
    if entry and status_of(entry)[0] == GradeStatus.DISQUALIFIED:
        raise Conflict("This student's entry is disqualified.")
    if tournament.status != "waiting":
        note += " The seed was public by then." * (tournament.ended_at is not None)
        _let_in_late(tournament, entry)
    student.until = until
    return note


def _let_in_late(tournament: Tournament, entry: Entry | None) -> None:
    if tournament.kind != ROUND_ROBIN:
        raise Conflict("Only a round robin can take an entry after its start.")
    if entry and entry.number:
        raise Conflict("This student's entry has played already, and a result always stands.")
    playing = (each for each in tournament.seeded.values() if each.out_in_round is None)
    if tournament.has_ended and (gone := next(filter(obstacle, playing), None)):
        raise Conflict(
            f"{gone.bot.name} cannot play a latecomer, and would lose its grade. {obstacle(gone)}"
        )
    if entry:
        entry.out_in_round, entry.follows = None, True
    tournament.status = "running"


def tie(student: Invitation, entry_id: int | None) -> Entry:
    entry = next((e for e in student.tournament.entries if e.id == entry_id and e.user_id), None)
    if entry is None:
        raise NotFound("No author has such an entry in this tournament.")
    student.author_id = entry.user_id
    return entry


def correct(student: Invitation, name: str, details: str | None) -> None:
    student.name = clean_name(name, "A student's name", LONGEST_NAME)
    if details is not None:
        student.details = details.strip() and clean_name(details, "The details", LONGEST_DETAILS)


def restore(session: Session, student: Invitation) -> None:
    removed = Student(student.name, student.details)
    if any(is_same_student(removed, e.student) for e in class_list(session, student.tournament)):
        raise Conflict(f"{student.name} has been added again since. Remove that one first.")
    require_room(session, student.tournament, 1)
    student.removed = False


def note_deletion(session: Session, user: User) -> None:
    """A grade is the organiser's record, so after the end its name stays. Before, it goes."""
    students = {s.tournament: s for s in session.scalars(select(Invitation).filter_by(user=user))}
    entries = {e.tournament: e for e in session.scalars(select(Entry).filter_by(user_id=user.id))}
    for tournament in students.keys() | entries.keys():
        student, entry = students.get(tournament), entries.get(tournament)
        has_grades = tournament.ended_at is not None and tournament.status != "cancelled"
        if student and (student.removed or not has_grades):
            student.name, student.details = f"deleted student {student.id}", ""
            student.until = student.until and min(student.until, now())
        if student and student.refusal:  # it names their files
            student.refusal = "Its owner deleted their account."
        if entry:
            drop_report(session, tournament.id)  # it quotes their code
        note = "The grade stands." if has_grades and entry and entry.number else ""
        act = AuditEntry(kind="delete", entry=entry, invitation=student, note=note)
        tournament.audit_log.append(act)
