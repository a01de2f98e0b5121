"""The code that tournaments keep from being deleted: to play it, or because it was graded."""

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from raurau_platform.accounts.models import User
from raurau_platform.bots.code import drop_code
from raurau_platform.bots.models import Version
from raurau_platform.core.errors import Conflict
from raurau_platform.grading.student import Student
from raurau_platform.storage.columns import now
from raurau_platform.tournaments.entries import entry_of, lock_tournament, tournaments_of
from raurau_platform.tournaments.models import (
    AuditEntry,
    Entry,
    HandIn,
    Invitation,
    OutCause,
    Tournament,
)
from raurau_platform.tournaments.records import record_of
from raurau_platform.tournaments.similarity import drop_report
from raurau_platform.tournaments.status import OUT_NOTES


def release_code(session: Session, version: Version) -> None:
    """Take a version out of every record before its owner deletes its code, or refuse."""
    owner_id = version.bot.owner_id
    for tournament in _lock_tournaments_of(session, owner_id):
        record = record_of(session, tournament, owner_id)
        own = [each for each in record.hand_ins if each.version is version]
        if any(each.passed is None for each in own):
            raise Conflict(f"Version {version.number} is being checked for {tournament.name}.")
        if tournament.status != "cancelled" and record.status.code is version:
            raise Conflict(
                f"Version {version.number} is entered in {tournament.name}, so it is kept."
            )
        for each in own:
            if each.passed:
                each.passed, each.message = False, "Its owner deleted its code."


def graded_code(session: Session, user_id: int | None) -> dict[Tournament, Version]:
    """An account's code in each finished tournament. It stays if the account is deleted."""
    kept = {}
    for tournament in tournaments_of(session, user_id):
        record = record_of(session, tournament, user_id)
        code, entry = record.status.code, record.entry
        if tournament.status == "finished" and entry and code and code.size and not entry.erased:
            kept[tournament] = code
    return kept


def note_deletion(session: Session, user: User) -> set[Version]:
    """Log a deleted account in its tournaments. Returns the versions whose code must stay.

    A finished tournament keeps the student's name, their graded code and why it failed, for the
    organiser. Any other forgets them.
    """
    tournaments = _lock_tournaments_of(session, user.id)
    kept = graded_code(session, user.id)
    for tournament in tournaments:
        own = select(Invitation).filter_by(tournament_id=tournament.id, user_id=user.id)
        student, entry = session.scalar(own), entry_of(tournament, user.id)
        is_finished = tournament.status == "finished"
        if student and (student.removed or not is_finished):
            student.student = Student(f"deleted student {student.id}")
            student.until = student.until and min(student.until, now())
        if tournament not in kept:
            _forget(session, tournament, user.id)
        if student or entry:
            has_grade = is_finished and entry and entry.number and entry.out_in_round is None
            note = "The grade stands." if has_grade else ""
            logged = AuditEntry(kind="delete", entry=entry, invitation=student, note=note)
            tournament.audit_log.append(logged)
    own_rows = update(HandIn).filter_by(user_id=user.id)
    session.execute(own_rows.values(log=""))
    gone = OUT_NOTES[OutCause.AUTHOR_DELETED]
    session.execute(own_rows.filter_by(passed=None).values(passed=False, message=gone))
    return set(kept.values())


def erasable(tournament: Tournament) -> list[Entry]:
    """The entries of deleted accounts whose code the organiser still has."""
    entries = (each for each in tournament.entries if not each.erased)
    return [each for each in entries if each.bot.owner and each.bot.owner.deleted]


def erase(session: Session, entry: Entry) -> None:
    """Erase the code that a deleted account has left here. Its results stay."""
    tournament = entry.tournament
    if entry not in erasable(tournament):
        raise Conflict("Only the code of a deleted account can be erased, and only once.")
    if any(each.provisional for each in tournament.entries):
        raise Conflict("A latecomer is playing its matches. Erase the code after them.")
    code = record_of(session, tournament, entry.user_id).status.code
    _forget(session, tournament, entry.user_id)
    if code and code not in graded_code(session, entry.user_id).values():
        drop_code(session, code)


def _forget(session: Session, tournament: Tournament, user_id: int | None) -> None:
    """Remove all that could quote a deleted account's code."""
    failed = update(HandIn).filter_by(tournament_id=tournament.id, user_id=user_id, passed=False)
    session.execute(failed.values(message=OUT_NOTES[OutCause.AUTHOR_DELETED]))
    if entry := entry_of(tournament, user_id):
        entry.erased = True
        drop_report(session, tournament.id)


def _lock_tournaments_of(session: Session, user_id: int | None) -> list[Tournament]:
    ids = [each.id for each in tournaments_of(session, user_id)]
    return [lock_tournament(session, id) for id in ids]
