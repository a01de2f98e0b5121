"""Tournament steps that need the rest of the arena: ratings for seeding, and workers' status."""

from sqlalchemy.orm import Session

from raurau_platform.accounts.models import User
from raurau_platform.ladders.leaderboard import duel_rating
from raurau_platform.services.status import has_worker, is_scheduler_running, why_uploads_wait
from raurau_platform.tournaments import advancing, organising
from raurau_platform.tournaments.models import Tournament
from raurau_platform.tournaments.organising import OrganiserAction
from raurau_platform.tournaments.records import Records


def advance_tournaments(session: Session) -> None:
    advancing.advance_all(session, duel_rating)


def why_stalled(session: Session, tournament: Tournament) -> str | None:
    """Why a tournament is making no progress, for the projector. None if all is well."""
    if tournament.state in ("open", "finished", "cancelled"):
        return None
    if tournament.paused:
        return "The organiser has paused it."
    if tournament.status == "running":
        if not has_worker(session, "match"):
            return "No worker can play its matches just now. It goes on as soon as one can."
        reason = advancing.latecomer_notice(session, tournament)
    else:
        reason = advancing.why_start_waits(session, tournament)
        if why_uploads_wait(session) and advancing.awaits_checks(
            tournament, Records(session, tournament)
        ):
            return "Uploads wait for their check, and no worker can check them just now."
    if reason or is_scheduler_running(session):
        return reason
    return "The arena's scheduler is not running. It goes on as soon as that is."


def apply_action(
    session: Session, tournament_id: int, user: User, action: OrganiserAction
) -> Tournament:
    return organising.apply_action(session, tournament_id, user, action, duel_rating)
