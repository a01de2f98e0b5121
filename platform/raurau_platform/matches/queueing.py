"""Putting matches in the queue, and taking them out unplayed."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, delete, select
from sqlalchemy.orm import Session

from raurau.seeds import make_key
from raurau_platform.bots.house import is_outdated
from raurau_platform.bots.models import Version
from raurau_platform.matches.models import Match, MatchTerms, Participant
from raurau_platform.queue.models import Job
from raurau_platform.storage.columns import MAX_ID

# Lower goes first, and a match that somebody waits for has 0.
LADDER_PRIORITY = MAX_ID
# An upload's first match on a ladder goes before the other ladder matches.
FIRST_MATCH_PRIORITY = LADDER_PRIORITY - 1


def queue_match(
    session: Session,
    kind: str,
    terms: MatchTerms,
    versions: Sequence[Version],
    *,
    ladder_id: int | None = None,
    challenger_id: int | None = None,
    key: bytes | None = None,
) -> Match:
    match = new_match(kind, terms, versions, ladder_id, key)
    match.challenger_id = challenger_id
    queue_matches(session, [match], f"user:{challenger_id}" if challenger_id else None)
    return match


def new_match(
    kind: str,
    terms: MatchTerms,
    versions: Sequence[Version],
    ladder_id: int | None = None,
    key: bytes | None = None,
) -> Match:
    match = Match(kind=kind, ladder_id=ladder_id, key=make_key(key))
    match.set_terms(terms.rules, terms.clock, terms.deals)
    # The youngest player starts.
    youngest_first = sorted(versions, key=lambda version: -version.id)
    match.participants = [
        Participant(position=position, version=version, bot_id=version.bot_id)
        for position, version in enumerate(youngest_first)
    ]
    return match


def queue_matches(
    session: Session,
    matches: Sequence[Match],
    requester: str | None = None,
    priority: int = LADDER_PRIORITY,
) -> None:
    """Store and queue any number of new matches, in a few statements."""
    session.add_all(matches)
    session.flush()
    for match in matches:
        queue_job(session, match, requester, priority)


def queue_job(
    session: Session, match: Match, requester: str | None, priority: int = LADDER_PRIORITY
) -> None:
    """Have a new match played, or a failed one played again.

    `requester` is who waits for it. `priority` orders the matches for which nobody does.
    """
    match.status, match.failure = "queued", ""
    trusted = all(participant.version.bot.is_house for participant in match.participants)
    job = Job(kind="match", lane="match", match_id=match.id, requester=requester, trusted=trusted)
    job.priority = 0 if requester else priority
    session.add(job)


def drop_queued_ladder_matches(session: Session, condition: ColumnElement[bool]) -> None:
    drop_queued_matches(session, "ladder", condition)


def drop_queued_matches(session: Session, kind: str, condition: ColumnElement[bool]) -> None:
    """Delete the waiting matches that meet a condition on `Match` or `Participant`."""
    waiting = select(Job.match_id).join(Match).join(Participant)
    waiting = waiting.where(Job.lease.is_(None), Match.kind == kind, condition)
    doomed = list(session.scalars(waiting.with_for_update(of=Job, skip_locked=True)))
    session.execute(delete(Match).where(Match.id.in_(doomed)))


def drop_if_called_off(session: Session, match: Match) -> bool:
    """Delete a match if one of its bots has been stopped, and say whether it was deleted.

    This catches a match that was running when its bot was stopped, and was then queued again.
    Tournament matches stay, since a tournament has its own rules for who plays.
    """
    versions = [seat.version for seat in match.participants]
    is_stopped = any(v.stopped_by or v.bot.is_suspended or is_outdated(v) for v in versions)
    if match.kind == "tournament" or not is_stopped:
        return False
    session.execute(delete(Match).where(Match.id == match.id))
    return True
