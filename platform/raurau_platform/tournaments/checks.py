"""Checking hand-ins on the terms that they will play on. A version's check job does the work."""

from dataclasses import asdict
from typing import NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from raurau import Rules
from raurau_platform.bots.models import Version
from raurau_platform.brackets.languages import why_barred
from raurau_platform.queue.models import Job
from raurau_platform.tournaments.models import HandIn, Tournament
from raurau_sandbox import Clock, Verdict


class Terms(NamedTuple):
    clock: Clock
    rules: Rules


def known_verdict(session: Session, tournament: Tournament, version: Version) -> Verdict | None:
    """A version's verdict for this tournament, if that needs no further games."""
    if reason := why_barred(tournament.languages, version.language):
        return Verdict(False, f"It cannot play: {reason}", "")
    earlier = select(HandIn).filter_by(tournament_id=tournament.id, version_id=version.id)
    if checked := session.scalar(earlier.where(HandIn.passed.is_not(None))):
        return Verdict(bool(checked.passed), checked.message, checked.log)
    if tournament.rules == Rules() and version.checked_clock == asdict(tournament.clock):
        return Verdict(version.passed_check, version.message, version.log)
    return None


def queue_check(session: Session, hand_in: HandIn) -> None:
    """Queue a check for a hand-in of an older upload, whose own job may be over."""
    waiting = select(func.count()).where(HandIn.user_id == hand_in.user_id, HandIn.passed.is_(None))
    others = session.execute(waiting.where(HandIn.id != hand_in.id)).scalar_one()
    session.add(Job(kind="check", lane="check", version_id=hand_in.version_id, priority=others))


def unchecked(session: Session, version: Version) -> dict[HandIn, Terms]:
    """A version's hand-ins that wait for a verdict, each with its tournament's terms."""
    waiting = session.scalars(select(HandIn).filter_by(version_id=version.id, passed=None))
    return {each: Terms(each.tournament.clock, each.tournament.rules) for each in waiting}


def settle(hand_in: HandIn, verdict: Verdict) -> None:
    hand_in.passed = verdict.ok
    hand_in.message, hand_in.log = ("", "") if verdict.ok else (verdict.message, verdict.log)
