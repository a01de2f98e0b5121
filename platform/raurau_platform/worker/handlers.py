"""What the kinds of job do. Each reads, plays with no transaction open, and then stores."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from sqlalchemy.orm import Session

from raurau_platform.bots.code import load_bundle
from raurau_platform.bots.models import Version
from raurau_platform.ladders.manage import ladder_named
from raurau_platform.matches.models import Match
from raurau_platform.queue.models import Job
from raurau_platform.services.lifecycle import record_verdict
from raurau_platform.services.results import Outcome, match_spec, store_result
from raurau_platform.tournaments.similarity import work_on_report
from raurau_platform.worker.connection import SlotDatabase
from raurau_sandbox import Sandbox, check_bundle, play_match

log = logging.getLogger(__name__)

Store = Callable[[Session], None]


def do_job(
    database: SlotDatabase, sandbox: Sandbox, job: Job, on_game: Callable[[], None]
) -> Store:
    """Play, and return the function that writes the result."""
    if job.match_id:
        return _play(database, sandbox, job.match_id, on_game)
    if job.similarity_id:
        return work_on_report(partial(_briefly, database), sandbox, job.similarity_id, on_game)
    return _check(database, sandbox, job.version_id)


@contextmanager
def _briefly(database: SlotDatabase) -> Iterator[Session]:
    with database.read() as session:
        yield session
    database.give_back()


def _check(database: SlotDatabase, sandbox: Sandbox, version_id: int | None) -> Store:
    with database.read() as session:
        bundle = load_bundle(session, session.get_one(Version, version_id))
        clock = ladder_named(session, "duel").clock
    database.give_back()
    verdict = check_bundle(sandbox, bundle, clock)

    def store(session: Session) -> None:
        version = session.get_one(Version, version_id)
        record_verdict(session, version, verdict)
        log.info("Checked %s: %s", version.label, version.status)

    return store


def _play(
    database: SlotDatabase, sandbox: Sandbox, match_id: int, on_game: Callable[[], None]
) -> Store:
    with database.read() as session:
        spec = match_spec(session, session.get_one(Match, match_id))
    database.give_back()
    start = time.monotonic()
    result = play_match(sandbox, spec, on_game)
    outcome = Outcome.of(result, time.monotonic() - start)

    def store(session: Session) -> None:
        store_result(session, session.get_one(Match, match_id), outcome)
        log.debug("Played match %d in %.1f s", match_id, outcome.slot_seconds)

    return store
