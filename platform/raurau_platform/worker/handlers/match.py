"""The job that plays a match."""

import logging
import time

from sqlalchemy.orm import Session

from raurau_platform.matches.models import Match
from raurau_platform.matches.queueing import drop_if_called_off
from raurau_platform.queue.models import Job
from raurau_platform.services.results import Outcome, match_spec, store_result
from raurau_platform.storage.columns import now
from raurau_platform.worker.handlers.base import Handler, Store, Work
from raurau_sandbox import play_match

log = logging.getLogger(__name__)


class MatchHandler(Handler):
    def describe(self, job: Job) -> str:
        return f"Match {job.match_id}"

    def begin(self, session: Session, job: Job) -> bool:
        match = session.get_one(Match, job.match_id)
        if drop_if_called_off(session, match):
            return False
        match.status = "running"
        match.attempt += 1
        return True

    def can_give_way(self, session: Session, job: Job) -> bool:
        return session.get_one(Match, job.match_id).kind == "ladder"

    def put_back(self, session: Session, job: Job) -> None:
        session.get_one(Match, job.match_id).status = "queued"

    def run(self, work: Work, job: Job) -> Store:
        outcome = self.play(work, job)

        def store(session: Session) -> None:
            store_result(session, session.get_one(Match, job.match_id), outcome)
            log.debug("Played match %d in %.1f s", job.match_id, outcome.slot_seconds)

        return store

    def play(self, work: Work, job: Job) -> Outcome:
        with work.read() as session:
            spec = match_spec(session, session.get_one(Match, job.match_id))
        start = time.monotonic()
        result = play_match(work.sandbox, spec, work.on_game)
        return Outcome.of(result, time.monotonic() - start)

    def give_up(self, session: Session, job: Job, reason: str) -> None:
        match = session.get_one(Match, job.match_id)
        match.status, match.failure, match.finished_at = "failed", reason, now()
