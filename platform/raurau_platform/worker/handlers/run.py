"""The job that plays the next part of a run."""

import time
from dataclasses import asdict

from sqlalchemy.orm import Session

from raurau_platform.accounts.models import User
from raurau_platform.bots.code import load_bundle
from raurau_platform.core.errors import Refused
from raurau_platform.drafts.files import BotFiles
from raurau_platform.queue.models import Job
from raurau_platform.runs.games import game_rows
from raurau_platform.runs.measuring import study_part
from raurau_platform.runs.models import Run
from raurau_platform.runs.playing import play_part
from raurau_platform.runs.queueing import after_part
from raurau_platform.services.starters import data_files
from raurau_platform.worker.handlers.base import Handler, Store, Work


class RunHandler(Handler):
    def describe(self, job: Job) -> str:
        return f"Run {job.run_id}"

    def begin(self, session: Session, job: Job) -> bool:
        run = session.get_one(Run, job.run_id)
        if not run.is_active:  # it was stopped just as this part was queued
            session.delete(job)
            return False
        run.status = "running"
        return True

    def put_back(self, session: Session, job: Job) -> None:
        session.get_one(Run, job.run_id).status = "queued"

    def run(self, work: Work, job: Job) -> Store:
        try:
            return self._play(work, job)
        except Refused as error:  # such as code that was deleted meanwhile: no use trying again
            reason = str(error)
            return lambda session: self.give_up(session, job, reason)

    def _play(self, work: Work, job: Job) -> Store:
        start = time.monotonic()
        with work.read() as session:
            run = session.get_one(Run, job.run_id)
            owner = session.get_one(User, run.owner_id)
            files = BotFiles(run.texts, data_files(session, owner, run.source))
            opponent = load_bundle(session, run.opponent)
        part = play_part(work.sandbox, run, files, opponent, work.on_game)
        coaching = study_part(work.sandbox, run, part, work.on_game)
        with work.read() as session:
            rows, log_size = game_rows(session, run, part.games)
        seconds = time.monotonic() - start

        def store(session: Session) -> None:
            run = session.get_one(Run, job.run_id)
            session.add_all(rows)
            run.deals_played += part.deals
            run.log_size, run.coaching = log_size, coaching
            if part.fault:
                run.fault = asdict(part.fault)
            after_part(session, run, seconds)

        return store

    def give_up(self, session: Session, job: Job, reason: str) -> None:
        run = session.get_one(Run, job.run_id)
        run.status, run.failure = "failed", reason
