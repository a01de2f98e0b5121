"""Moves the deadlines that the site was down for, so that nobody is late by the arena's fault."""

from datetime import datetime, timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from raurau_platform.core.times import format_utc
from raurau_platform.tournaments.entries import is_open_to, lock_tournament
from raurau_platform.tournaments.hand_ins import sync_late_authors
from raurau_platform.tournaments.models import AuditEntry, Invitation, Tournament

# Downtime that ends longer than this before a deadline leaves time enough.
_LAST_MINUTES = timedelta(minutes=15)
# After any downtime there is at least this long, to notice that the site is back and to upload.
_LEAST_TIME_LEFT = timedelta(minutes=5)
_MOST_GIVEN_BACK = timedelta(days=1)


def moved_deadline(deadline: datetime, down_at: datetime, back_at: datetime) -> datetime:
    """A deadline after some downtime: the lost time is given back, up to the next whole minute."""
    if not down_at <= deadline < back_at + _LAST_MINUTES:
        return deadline
    given_back = min(back_at - down_at, _MOST_GIVEN_BACK)
    moved = max(max(deadline, back_at) + given_back, back_at + _LEAST_TIME_LEFT)
    return moved.replace(second=0, microsecond=0) + timedelta(minutes=1)


def make_up_for_downtime(session: Session, down_at: datetime, back_at: datetime) -> None:
    """Move each deadline that the downtime cut into, a tournament's or a student's own."""
    is_due = Tournament.deadline.between(down_at, back_at + _LAST_MINUTES)
    has_extension = Tournament.extensions.any(Invitation.until >= down_at)
    concerned = select(Tournament.id).where(is_due | has_extension).order_by(Tournament.id)
    for tournament_id in session.scalars(concerned).all():
        _move_deadlines(session, lock_tournament(session, tournament_id), down_at, back_at)


def _move_deadlines(
    session: Session, tournament: Tournament, down_at: datetime, back_at: datetime
) -> None:
    def move(deadline: datetime, student: Invitation | None = None) -> datetime:
        moved = moved_deadline(deadline, down_at, back_at)
        if moved != deadline:
            what = "One student's own deadline" if student else "The deadline"
            note = (
                f"It was down from {format_utc(down_at)} to {format_utc(back_at)}. "
                f"{what} moved from {format_utc(deadline)} to {format_utc(moved)}."
            )
            tournament.audit_log.append(AuditEntry(kind="downtime", invitation=student, note=note))
        return moved

    for student in tournament.extensions:
        if student.until and is_open_to(tournament, student.entrant_id, student.until):
            student.until = move(student.until, student)
    if tournament.status == "waiting":
        tournament.deadline = move(tournament.deadline)
        tournament.starts_at = max(tournament.starts_at, tournament.deadline)
    sync_late_authors(session, tournament, down_at)
