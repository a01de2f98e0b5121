"""The steps that can start a tournament, which is seeded by the duel ladder's ratings."""

from sqlalchemy.orm import Session

from raurau_platform.accounts.models import User
from raurau_platform.ladders.leaderboard import duel_rating
from raurau_platform.queue.slots import live_slots
from raurau_platform.services.status import is_scheduler_running, why_uploads_wait
from raurau_platform.tournaments import advancing, organising
from raurau_platform.tournaments.entries import awaits_check
from raurau_platform.tournaments.models import Tournament
from raurau_platform.tournaments.organising import Order


def advance_tournaments(session: Session) -> None:
    advancing.advance_all(session, duel_rating)


def why_it_stands_still(session: Session, tournament: Tournament) -> str | None:
    """For a screen that nobody attends."""
    if tournament.state in ("open", "finished", "cancelled"):
        return None
    if tournament.paused:
        return "The organiser has paused it."
    if tournament.status == "running":
        if not any(slot.sandbox for slot in live_slots(session, "match")):
            return "No worker can play its matches just now. It goes on as soon as one can."
        reason = advancing.why_it_runs_on(session, tournament)
    else:
        reason = advancing.why_it_waits(session, tournament)
        if any(map(awaits_check, tournament.entries)) and why_uploads_wait(session):
            return "Uploads wait for their check, and no worker can check them just now."
    if reason or is_scheduler_running(session):
        return reason
    return "The arena's scheduler is not running. It goes on as soon as that is."


def carry_out(session: Session, tournament_id: int, user: User, order: Order) -> Tournament:
    return organising.carry_out(session, tournament_id, user, order, duel_rating)
