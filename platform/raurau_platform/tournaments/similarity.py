"""A tournament's similarity report. Workers make it in short steps, each of them a job."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, suppress

from sqlalchemy import delete
from sqlalchemy.orm import Session

from raurau_platform.bots.code import load_bundle
from raurau_platform.bots.models import Version
from raurau_platform.core.errors import Conflict, Gone
from raurau_platform.grading.similarity.choices import choices_of
from raurau_platform.grading.similarity.references import reference_bots
from raurau_platform.grading.similarity.report import similarity_report
from raurau_platform.queue.models import Job
from raurau_platform.tournaments.models import Similarity, Tournament
from raurau_platform.tournaments.records import Records
from raurau_sandbox import Bundle, Sandbox

# After so long, a step starts on no further bot.
_STEP_SECONDS = 10

OpenSession = Callable[[], AbstractContextManager[Session]]


def queue_report(session: Session, tournament: Tournament) -> None:
    """Queue a new similarity report, which replaces the previous one."""
    if tournament.takes_entries or tournament.status == "cancelled":
        raise Conflict("Entries can be compared once they are frozen, at the deadline.")
    records, entries = Records(session, tournament), tournament.entries
    graded = {e.id: records.of_entry(e).status.code for e in entries if e.user_id and not e.erased}
    versions = {str(id): version.id for id, version in graded.items() if version}
    drop_report(session, tournament.id)
    session.add(Similarity(id=tournament.id, versions=versions))
    session.flush()
    _queue_step(session, tournament.id)


def drop_report(session: Session, tournament_id: int) -> None:
    # The job first, which is the order in which a slot locks.
    session.execute(delete(Job).where(Job.similarity_id == tournament_id))
    session.execute(delete(Similarity).where(Similarity.id == tournament_id))


def work_on_report(
    read: OpenSession, sandbox: Sandbox, tournament_id: int, on_game: Callable[[], None]
) -> Callable[[Session], None]:
    """Do one step: collect some bots' choices and, once all are in, compare the bots.

    Returns a function that stores the step's outcome in the caller's transaction.
    """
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
        report = similarity_report(_bundles(read, versions), choices, rules, on_game)

    def store(session: Session) -> None:
        row = session.get_one(Similarity, tournament_id)
        row.report, row.choices = report, {} if report else choices
        row.percent_done = 100 * len(choices) // len(names)
        if not report:
            _queue_step(session, tournament_id)

    return store


def _queue_step(session: Session, tournament_id: int) -> None:
    requester = f"similarity:{tournament_id}"
    job = Job(kind="similarity", lane="match", similarity_id=tournament_id, requester=requester)
    session.add(job)


def _bundle(read: OpenSession, version_id: int) -> Bundle | None:
    with read() as session, suppress(Gone):
        return load_bundle(session, session.get_one(Version, version_id))
    return None


def _bundles(read: OpenSession, versions: dict[str, int]) -> Iterator[tuple[str, Bundle | None]]:
    return ((name, _bundle(read, id)) for name, id in versions.items())
