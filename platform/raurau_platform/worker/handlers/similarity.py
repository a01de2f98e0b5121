"""The job that takes one step of a tournament's similarity report."""

from sqlalchemy.orm import Session

from raurau_platform.queue.models import Job
from raurau_platform.tournaments.models import Similarity
from raurau_platform.tournaments.similarity import work_on_report
from raurau_platform.worker.handlers.base import Handler, Store, Work


class SimilarityHandler(Handler):
    def describe(self, job: Job) -> str:
        return f"The similarity report of tournament {job.similarity_id}"

    def run(self, work: Work, job: Job) -> Store:
        assert job.similarity_id
        return work_on_report(work.read, work.sandbox, job.similarity_id, work.on_game)

    def give_up(self, session: Session, job: Job, reason: str) -> None:
        session.get_one(Similarity, job.similarity_id).failure = reason
