"""The standings for the organiser: a line for each student, with what became of them."""

from collections import defaultdict
from dataclasses import asdict
from typing import Any

from sqlalchemy.orm import Session

from raurau_platform.brackets.sheet import GradeStatus, Student
from raurau_platform.tournaments.entries import (
    NOTHING_PASSED,
    awaits_check,
    obstacle,
    version_to_mark,
)
from raurau_platform.tournaments.invitations import class_list
from raurau_platform.tournaments.models import Entry, Invitation, Tournament
from raurau_platform.tournaments.queries import progress_of


def public_standings(session: Session, tournament: Tournament) -> list[dict[str, Any]]:
    sheet = progress_of(session, tournament).sheet
    return sheet.records() if sheet.names else []


def grades(session: Session, tournament: Tournament) -> list[dict[str, Any]]:
    """An entry that is tied to no name has a line too. Those who did not play come last."""
    students, seeded = students_by_entry(session, tournament), tournament.seeded
    records = [
        (seeded[record["entry"]], record) for record in public_standings(session, tournament)
    ]
    records += [
        (entry, {"rank": None, "bot": entry.bot.name, "owner": entry.bot.owner_name})
        for entry in tournament.entries
        if not entry.number
    ]
    lines = [
        _line(student, record, *status_of(entry))
        for entry, record in records
        for student in students[entry.id] or [Student()]
    ]
    for each in class_list(session, tournament):
        if each.entry is None:
            user = each.invitation.user
            record = {"rank": None, "owner": user.name if user else ""}
            lines.append(_line(each.student, record, *_status_without_entry(each.invitation)))
    return lines


def students_by_entry(session: Session, tournament: Tournament) -> defaultdict[int, list[Student]]:
    found = defaultdict(list)
    for each in class_list(session, tournament):
        if each.entry:
            found[each.entry.id].append(each.student)
    return found


def entry_labels(session: Session, tournament: Tournament) -> dict[int, str]:
    """For the organiser's eyes: each entry by its students' real names, where it has some."""
    students, labels = students_by_entry(session, tournament), {}
    for entry in tournament.entries:
        bot, names = entry.bot, " & ".join(student.name for student in students[entry.id])
        public = bot.name if bot.is_house else f"{bot.name} by {bot.owner_name}"
        labels[entry.id] = f"{names} ({public})" if names else public
    return labels


def status_of(entry: Entry) -> tuple[GradeStatus, str]:
    """With the reason, if it is not in the standings."""
    if entry.out_in_round is None:
        if entry.number:
            return GradeStatus.PLAYED, ""
        why = None if awaits_check(entry) else obstacle(entry)
        if why is None:
            return GradeStatus.ENTERED, ""
    else:
        acts = (a for a in reversed(entry.tournament.audit_log) if a.entry_id == entry.id)
        act = next((a for a in acts if a.kind in ("disqualify", "withdraw")), None)
        why = act.note if act else ""
        if act and act.kind == "disqualify":
            return GradeStatus.DISQUALIFIED, why
    if why == NOTHING_PASSED:
        upload = version_to_mark(entry)
        return GradeStatus.FAILED, upload.message if upload else why
    return GradeStatus.WITHDRAWN, why


def _status_without_entry(invitation: Invitation) -> tuple[GradeStatus, str]:
    if invitation.refusal:
        return GradeStatus.FAILED, f"The upload was refused: {invitation.refusal}"
    why = "No bot was entered." if invitation.user else "The link was not used."
    return GradeStatus.ABSENT, why


def _line(
    student: Student, record: dict[str, Any], status: GradeStatus, why: str
) -> dict[str, Any]:
    return {"rank": record["rank"], **asdict(student), **record, "status": status, "failure": why}
