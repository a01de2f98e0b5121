"""The job that checks a version: for the ladders, and for each tournament that it enters."""

import logging
from dataclasses import asdict

from sqlalchemy.orm import Session

from raurau import Rules
from raurau_platform.bots.code import load_bundle
from raurau_platform.bots.models import Version
from raurau_platform.bots.ownership import lock_bots_of
from raurau_platform.ladders.manage import ladder_named
from raurau_platform.queue.models import MAX_TRIES, Job
from raurau_platform.services.lifecycle import record_verdict
from raurau_platform.tournaments.checks import Terms, settle, unchecked
from raurau_platform.worker.handlers.base import Handler, Store, Work
from raurau_sandbox import Verdict, check_bundle

log = logging.getLogger(__name__)


class CheckHandler(Handler):
    """A version can have several of these jobs. Each gives the verdicts that are still missing."""

    def describe(self, job: Job) -> str:
        return f"The check of version {job.version_id}"

    def begin(self, session: Session, job: Job) -> bool:
        version = session.get_one(Version, job.version_id)
        if version.status == "checking":
            version.message = "Playing a few games in the sandbox."
        return True

    def run(self, work: Work, job: Job) -> Store:
        with work.read() as session:
            version = session.get_one(Version, job.version_id)
            is_new, wanted = version.status == "checking", set(unchecked(session, version).values())
            if not (is_new or wanted):
                return lambda session: None
            bundle, clock = load_bundle(session, version), ladder_named(session, "duel").clock
        own = check_bundle(work.sandbox, bundle, clock) if is_new else None
        # The ladders' check includes duels by the usual rules, so a pass needs no second one.
        verdicts = {Terms(clock, Rules()): own} if own and own.ok else {}
        for terms in wanted - verdicts.keys():
            verdicts[terms] = check_bundle(work.sandbox, bundle, *terms)

        def store(session: Session) -> None:
            version = _locked_version(session, job)
            if own and version.status == "checking":
                record_verdict(session, version, own)
                version.checked_clock = asdict(clock)
                log.info("Checked %s: %s", version.label, version.status)
            for hand_in, terms in unchecked(session, version).items():
                if terms in verdicts:
                    settle(hand_in, verdicts[terms])

        return store

    def give_up(self, session: Session, job: Job, reason: str) -> None:
        message = f"The arena failed {MAX_TRIES} times to check this upload: {reason}"
        version, verdict = _locked_version(session, job), Verdict(False, message, "")
        if version.status == "checking":
            record_verdict(session, version, verdict)
        for hand_in in unchecked(session, version):
            settle(hand_in, verdict)


def _locked_version(session: Session, job: Job) -> Version:
    version = session.get_one(Version, job.version_id)
    lock_bots_of(session, version.bot.owner_id)
    return version
