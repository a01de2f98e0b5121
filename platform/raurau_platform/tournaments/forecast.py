"""When a running tournament is expected to end, from the pace of its matches so far."""

from datetime import datetime, timedelta
from itertools import pairwise
from statistics import fmean

from sqlalchemy import select
from sqlalchemy.orm import Session

from raurau_platform.brackets.formats import ROUND_ROBIN
from raurau_platform.brackets.planning import longest_match
from raurau_platform.brackets.schedule import Schedule
from raurau_platform.matches.models import Match
from raurau_platform.queue.slots import match_slots
from raurau_platform.storage.columns import now
from raurau_platform.tournaments.models import FixtureMatch, Tournament

_RECENT_MATCHES = 300
_FEWEST_MATCHES = 3


def expected_end(session: Session, tournament: Tournament, schedule: Schedule) -> datetime | None:
    """The expected end, or None unless it is running and has played enough matches to tell."""
    if tournament.state != "running" or not schedule.due:
        return None
    pace = _seconds_between_results(session, tournament)
    if pace is None:
        return None
    left = schedule.match_count - len(schedule.played)
    if tournament.kind != ROUND_ROBIN:
        # A round takes a whole match's time, however few matches it has for the slots.
        entries = schedule.contest.entries
        rounds = tournament.format.round_count(entries) - schedule.round + 1
        left = max(left, rounds * min(match_slots(session), entries // 2))
    return now() + timedelta(seconds=left * pace)


def _seconds_between_results(session: Session, tournament: Tournament) -> float | None:
    played = select(Match.created_at, Match.finished_at).join(FixtureMatch)
    played = played.where(FixtureMatch.tournament_id == tournament.id, Match.status == "finished")
    recent = session.execute(played.order_by(Match.id.desc()).limit(_RECENT_MATCHES)).all()
    moments = sorted(finished_at for _, finished_at in recent if finished_at)
    if 0 < len(recent) < _RECENT_MATCHES:
        moments.insert(0, min(created_at for created_at, _ in recent))  # the start
    gaps = [(later - earlier).total_seconds() for earlier, later in pairwise(moments)]
    # No match takes so long, so such a gap was a pause or downtime.
    longest = longest_match(tournament.format, tournament.clock)
    gaps = [gap for gap in gaps if gap <= longest]
    return fmean(gaps) if len(gaps) >= _FEWEST_MATCHES else None
