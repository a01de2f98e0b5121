"""What a kind of job must say: how it runs, and what each turn of the queue means for it."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import NamedTuple

from sqlalchemy.orm import Session

from raurau_platform.queue.models import Job
from raurau_sandbox import Sandbox

Store = Callable[[Session], None]
"""Writes a job's result, in the transaction that deletes the job."""


class Work(NamedTuple):
    """What a slot lends to a job."""

    read: Callable[[], AbstractContextManager[Session]]
    """Opens a session for reading. Leave it before playing, which frees its connection."""
    sandbox: Sandbox
    on_game: Callable[[], None]
    """Call it after each game. It raises if the job has been cancelled or given to another slot."""


class Handler(ABC):
    @abstractmethod
    def describe(self, job: Job) -> str:
        """The job's subject, for the log."""

    @abstractmethod
    def run(self, work: Work, job: Job) -> Store:
        """Do the job with no transaction open, and return the function that stores its result."""

    @abstractmethod
    def give_up(self, session: Session, job: Job, reason: str) -> None:
        """Record that the job has failed for the last time."""

    def begin(self, session: Session, job: Job) -> bool:
        """Note that a slot has claimed the job. False if it is no longer wanted, and is deleted."""
        return True

    def can_give_way(self, session: Session, job: Job) -> bool:
        """Whether it may be broken off, and begun again later, for a more urgent job."""
        return False

    def put_back(self, session: Session, job: Job) -> None:  # noqa: B027
        """Note that the job waits in the queue again."""
