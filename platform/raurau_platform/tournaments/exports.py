"""Writes a tournament's zips: the public archive, and the entries' code for the organiser."""

import re
import zipfile
from typing import IO, Any

from sqlalchemy.orm import Session

from raurau_platform.bots.models import Code
from raurau_platform.brackets.archive import Archive, ArchivedMatch
from raurau_platform.brackets.formats import Fixture
from raurau_platform.core.errors import Conflict
from raurau_platform.grading.grades import GradeStatus
from raurau_platform.matches.recordings import StoredReplay, stored_replay
from raurau_platform.tournaments.grades import students_by_entry
from raurau_platform.tournaments.models import AuditEntry, Tournament
from raurau_platform.tournaments.queries import progress_of
from raurau_platform.tournaments.records import Records


def write_archive(session: Session, tournament: Tournament, file: IO[bytes]) -> None:
    """Write the archive. It is public, so it holds no code and no name from the class list."""
    if tournament.status != "finished":
        raise Conflict("The archive holds the seed, so there is one only after the last match.")
    progress, matches = progress_of(session, tournament), {}
    for fixture, match in progress.matches.items():
        pair = fixture.first, fixture.second
        matches[fixture] = ArchivedMatch(match.attempt, pair[::-1] if match.position else pair)

    labels = {n: entry.version.label for n, entry in tournament.seeded.items() if entry.version}

    def replay_of(fixture: Fixture) -> StoredReplay:
        names = [labels[number] for number in matches[fixture].players]
        return stored_replay(session, progress.matches[fixture].match_id, names)

    terms = tournament.name, tournament.secret_seed, tournament.rules, tournament.clock
    acts = list(map(_log_record, tournament.audit_log))
    Archive(*terms, progress.view, matches, acts, tournament.late_seeds).write(file, replay_of)


def write_entries(session: Session, tournament: Tournament, file: IO[bytes]) -> None:
    """Write a zip with one zip for each author. `raurau tournament` can play it once unpacked."""
    if tournament.takes_entries or tournament.status == "cancelled":
        raise Conflict("Entries can be downloaded once they are frozen, at the deadline.")
    students, records = students_by_entry(session, tournament), Records(session, tournament)
    with zipfile.ZipFile(file, "w") as archive:
        for entry in tournament.entries:
            status = records.of_entry(entry).status
            if (
                (version := status.code)
                and not entry.erased
                and (code := session.get(Code, version.id))
            ):
                names = ", ".join(student.name for student in students[entry.id])
                failed = status.grade if status.grade == GradeStatus.FAILED else ""
                parts = names, version.bot.owner_name, version.bot.name, failed
                label = " - ".join(_safe_file_name(part) for part in parts if part)
                archive.writestr(f"{label} ({entry.id}).zip", code.data)


def _safe_file_name(text: str) -> str:
    """Turn a user's text into a short file name that is safe on any system."""
    return re.sub(r"[^\w ,-]+", "_", text).encode()[:60].decode(errors="ignore").strip(" _") or "x"


def _log_record(act: AuditEntry) -> dict[str, Any]:
    return {
        "at": act.created_at.isoformat(),
        "by": act.actor and act.actor.name,
        "kind": act.kind,
        "entry": act.entry and act.entry.number,
        "note": act.note,
    }
