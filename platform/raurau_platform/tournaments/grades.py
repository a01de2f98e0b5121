"""What became of each student in a tournament on the site, as input for the grade sheet."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from sqlalchemy.orm import Session

from raurau_platform.accounts.models import User
from raurau_platform.core.errors import Conflict
from raurau_platform.grading.grades import Candidate, Forfeits, GradeStatus, grade_sheet
from raurau_platform.grading.student import Student
from raurau_platform.tournaments.forfeits import forfeits_of
from raurau_platform.tournaments.invitations import Invitee, class_list, invitations_of
from raurau_platform.tournaments.models import Entry, Tournament
from raurau_platform.tournaments.queries import progress_of
from raurau_platform.tournaments.records import Records
from raurau_platform.tournaments.status import Record


def grades(session: Session, tournament: Tournament) -> list[dict[str, Any]]:
    """The grade sheet: a line for each listed student, and for any other entry or withdrawal."""
    records, forfeits = Records(session, tournament), forfeits_of(session, tournament)
    listed = class_list(session, tournament, records)
    students = students_by_entry(session, tournament)
    accounts = _accounts(listed)
    candidates = [
        _with_entry(records.of_entry(entry), entry, students[entry.id], forfeits)
        for entry in tournament.entries
        if students[entry.id] or entry.user_id not in accounts
    ]
    for each in listed:
        if each.entry is None:
            owner = session.get(User, each.invitation.entrant_id or 0)
            candidates.append(_without_entry([each.student], each.status.grade, each.reason, owner))
    for user_id, record in records.by_user.items():
        status = record.status
        if user_id not in accounts and status.offer.withdrawal and record.entry is None:
            owner = session.get(User, user_id)
            candidates.append(_without_entry([], status.grade, status.reason, owner))
    return grade_sheet(progress_of(session, tournament).view, candidates)


def final_grades(session: Session, tournament: Tournament) -> list[dict[str, Any]]:
    """The grade sheet, once it may go into a learning platform's gradebook."""
    if tournament.status != "finished":
        raise Conflict("Only a finished tournament gives points.")
    return grades(session, tournament)


def unlisted_entries(tournament: Tournament, listed: Iterable[Invitee]) -> list[Entry]:
    """The entries that are not out, of accounts that no name on the class list leads to."""
    known = {None, *_accounts(listed)}
    return [e for e in tournament.entries if e.user_id not in known and e.out_in_round is None]


def students_by_entry(session: Session, tournament: Tournament) -> defaultdict[int, list[Student]]:
    """The students whose grade comes from each entry, by its id."""
    entries, found = {entry.user_id: entry.id for entry in tournament.entries}, defaultdict(list)
    for each in invitations_of(session, tournament):
        if each.entrant_id and each.entrant_id in entries:
            found[entries[each.entrant_id]].append(each.student)
    return found


def entry_labels(session: Session, tournament: Tournament) -> dict[int, str]:
    """A label for each entry, by id. It has the students' real names, so only for organisers."""
    students, labels = students_by_entry(session, tournament), {}
    for entry in tournament.entries:
        bot, names = entry.bot, " & ".join(student.name for student in students[entry.id])
        public = bot.name if bot.is_house else f"{bot.name} by {bot.owner_name}"
        labels[entry.id] = f"{names} ({public})" if names else public
    return labels


def _accounts(listed: Iterable[Invitee]) -> set[int]:
    """The accounts that belong to a listed student, or that one is tied to."""
    rows = (each.invitation for each in listed)
    return {id for row in rows for id in (row.user_id, row.author_id) if id}


def _with_entry(
    record: Record, entry: Entry, students: list[Student], forfeits: dict[int, Forfeits]
) -> Candidate:
    status = record.status
    bot = status.code.bot if status.code else entry.bot
    names, own = {"bot": bot.name, "owner": bot.owner_name}, forfeits.get(entry.number or 0)
    return Candidate(students, status.grade, status.reason, entry.number, names, own)


def _without_entry(
    students: list[Student], status: GradeStatus, reason: str, owner: User | None
) -> Candidate:
    return Candidate(students, status, reason, None, {"owner": owner.name if owner else ""})
