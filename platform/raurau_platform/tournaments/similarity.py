"""A tournament's similarity report. Workers make it in short steps, each of them a job."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, suppress

from sqlalchemy import delete
from sqlalchemy.orm import Session

from raurau_platform.bots.code import load_bundle
from raurau_platform.bots.models import Version
from raurau_platform.core.errors import Conflict, Gone
from raurau_platform.queue.models import Job
from raurau_platform.storage.columns import MAX_ID
from raurau_platform.tournaments.entries import version_to_mark
from raurau_platform.tournaments.models import Similarity, Tournament
from raurau_platform.workbench.similarity.choices import choices_of
from raurau_platform.workbench.similarity.references import reference_bots
from raurau_platform.workbench.similarity.report import similarity_report
from raurau_sandbox import Bundle, Sandbox

# After tournaments and challenges, and before the ladders.
_PRIORITY = MAX_ID - 1
# A step takes on no further bot after this.
_STEP_SECONDS = 10

Read = Callable[[], AbstractContextManager[Session]]


def ask_for_report(session: Session, tournament: Tournament) -> None:
    """It replaces the last one."""
    if tournament.takes_entries or tournament.status == "cancelled":
        raise Conflict("Entries can be compared once they are frozen, at the deadline.")
    marked = {entry.id: version_to_mark(entry) for entry in tournament.entries if entry.user_id}
    versions = {str(id): version.id for id, version in marked.items() if version and version.size}
    drop_report(session, tournament.id)
    session.add(Similarity(id=tournament.id, versions=versions))
    session.flush()
    _queue_step(session, tournament.id)


def drop_report(session: Session, tournament_id: int) -> None:
    # The job first, as a slot locks it.
    session.execute(delete(Job).where(Job.similarity_id == tournament_id))
    session.execute(delete(Similarity).where(Similarity.id == tournament_id))


def work_on_report(
    read: Read, sandbox: Sandbox, tournament_id: int, on_game: Callable[[], None]
) -> Callable[[Session], None]:
    """Ask some bots for their choices, or compare them all. Returns what stores the outcome."""
    with read() as session:
        tournament = session.get_one(Tournament, tournament_id)
        row = session.get_one(Similarity, tournament_id)
        rules, clock, versions = tournament.rules, tournament.clock, row.versions
        choices = dict(row.choices)
    names, end = [*reference_bots(), *versions], time.monotonic() + _STEP_SECONDS
    report = {}
    for name in [name for name in names if name not in choices]:
        bundle = reference_bots().get(name) or _bundle(read, versions[name])
        choices[name] = choices_of(sandbox, bundle, rules, clock, on_game) if bundle else []
        if time.monotonic() > end:
            break
    else:
        report = similarity_report(_bundles(read, versions), choices, rules)

    def store(session: Session) -> None:
        row = session.get_one(Similarity, tournament_id)
        row.report, row.choices = report, {} if report else choices
        row.percent_done = 100 * len(choices) // len(names)
        if not report:
            _queue_step(session, tournament_id)

    return store


def _queue_step(session: Session, tournament_id: int) -> None:
    session.add(Job(lane="match", similarity_id=tournament_id, priority=_PRIORITY))


def _bundle(read: Read, version_id: int) -> Bundle | None:
    with read() as session, suppress(Gone):
        return load_bundle(session, session.get_one(Version, version_id))
    return None


def _bundles(read: Read, versions: dict[str, int]) -> Iterator[tuple[str, Bundle]]:
    return ((name, bundle) for name, id in versions.items() if (bundle := _bundle(read, id)))
