"""What can be downloaded of a stored tournament."""

import re
import zipfile
from typing import IO, Any

from sqlalchemy.orm import Session

from raurau_platform.bots.models import Code
from raurau_platform.brackets.archive import Archive, ArchivedMatch
from raurau_platform.brackets.formats import Fixture
from raurau_platform.brackets.sheet import GradeStatus
from raurau_platform.core.errors import Conflict
from raurau_platform.matches.recordings import StoredReplay, stored_replay
from raurau_platform.tournaments.entries import version_to_mark
from raurau_platform.tournaments.grades import students_by_entry
from raurau_platform.tournaments.models import AuditEntry, Tournament
from raurau_platform.tournaments.queries import progress_of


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
    students = students_by_entry(session, tournament)
    with zipfile.ZipFile(file, "w") as archive:
        for entry in tournament.entries:
            version = version_to_mark(entry)
            if version and (code := session.get(Code, version.id)):
                names = ", ".join(student.name for student in students[entry.id])
                failed = GradeStatus.FAILED if version.status == "rejected" else ""
                parts = names, version.bot.owner_name, version.bot.name, failed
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
