"""What can be downloaded of a stored tournament."""

import re
import zipfile
from dataclasses import asdict
from typing import IO, Any

from sqlalchemy.orm import Session

from raurau_platform.accounts.models import User
from raurau_platform.bots.models import Code
from raurau_platform.brackets.archive import Archive, ArchivedMatch
from raurau_platform.brackets.formats import Fixture
from raurau_platform.brackets.sheet import Student
from raurau_platform.core.errors import Conflict
from raurau_platform.matches.recordings import StoredReplay, stored_replay
from raurau_platform.tournaments.entries import version_to_play
from raurau_platform.tournaments.invitations import class_list
from raurau_platform.tournaments.models import AuditEntry, Tournament
from raurau_platform.tournaments.queries import progress_of


def standings_for(
    session: Session, tournament: Tournament, reader: User | None
) -> list[dict[str, Any]]:
    """The organiser's has the class list's names, and a line for each student who did not play."""
    sheet = progress_of(session, tournament).sheet
    records = sheet.records() if sheet.names else []
    if not tournament.is_run_by(reader):
        return records
    students, absent = {}, []
    for each in class_list(session, tournament):
        student = asdict(Student(each.invitation.name, each.invitation.details))
        if each.entry and each.entry.number:
            students[each.entry.number] = student
        else:
            user = each.invitation.user
            absent.append({"rank": None, **student, "owner": user.name if user else ""})
    nobody = asdict(Student())
    return [{"rank": r["rank"], **students.get(r["entry"], nobody), **r} for r in records] + absent


def write_archive(session: Session, tournament: Tournament, file: IO[bytes]) -> None:
    """It is public, so it holds no code and no name from the class list."""
    if tournament.status != "finished":
        raise Conflict("The archive holds the seed, so there is one only after the last match.")
    progress, matches = progress_of(session, tournament), {}
    for fixture, booked in progress.booked.items():
        pair = fixture.first, fixture.second
        matches[fixture] = ArchivedMatch(booked.attempt, pair[::-1] if booked.position else pair)

    labels = {n: entry.version.label for n, entry in tournament.seeded.items() if entry.version}

    def replay_of(fixture: Fixture) -> StoredReplay:
        names = [labels[number] for number in matches[fixture].players]
        return stored_replay(session, progress.booked[fixture].match_id, names)

    terms = tournament.name, tournament.secret_seed, tournament.rules, tournament.clock
    acts = list(map(_act, tournament.audit_log))
    Archive(*terms, progress.sheet, matches, acts).write(file, replay_of)


def write_entries(session: Session, tournament: Tournament, file: IO[bytes]) -> None:
    """A zip for each author. Unpacked, it is a folder that `raurau tournament` can play."""
    if tournament.takes_entries or tournament.status == "cancelled":
        raise Conflict("Entries can be downloaded once they are frozen, at the deadline.")
    names = {e.invitation.user_id: e.invitation.name for e in class_list(session, tournament)}
    with zipfile.ZipFile(file, "w") as archive:
        for entry in tournament.entries:
            version = version_to_play(entry)
            if version and (code := session.get(Code, version.id)):
                parts = names.get(entry.user_id), version.bot.owner_name, version.bot.name
                label = " - ".join(file_name(part) for part in parts if part)
                archive.writestr(f"{label} ({entry.id}).zip", code.data)


def file_name(text: str) -> str:
    """Short, and harmless on any system."""
    return re.sub(r"[^\w ,-]+", "_", text).encode()[:60].decode(errors="ignore").strip(" _") or "x"


def _act(act: AuditEntry) -> dict[str, Any]:
    return {
        "at": act.created_at.isoformat(),
        "by": act.actor and act.actor.name,
        "kind": act.kind,
        "entry": act.entry and act.entry.number,
        "note": act.note,
    }
