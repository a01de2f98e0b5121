"""Who may enter a tournament, and until when."""

from datetime import datetime

from sqlalchemy import func, inspect, select, union
from sqlalchemy.orm import Session

from raurau_platform.accounts.models import User
from raurau_platform.accounts.users import codes_match
from raurau_platform.brackets.formats import MAX_ENTRIES, ROUND_ROBIN
from raurau_platform.core.errors import Conflict, Forbidden
from raurau_platform.storage.database import fetch, lock
from raurau_platform.tournaments.models import Entry, HandIn, Invitation, OutCause, Tournament
from raurau_sandbox import house_entrants


def lock_tournament(session: Session, tournament_id: int) -> Tournament:
    """Lock a tournament until the transaction ends, and return it freshly read.

    Whoever also needs `lock_bots_of` takes that first, and several tournaments in order of id.
    """
    lock(session, f"tournament {tournament_id}")
    session.flush()
    session.expire_all()
    return fetch(session, Tournament, tournament_id)


def tournaments_of(session: Session, user_id: int | None) -> list[Tournament]:
    """The tournaments in which this account is listed, or has ever handed anything in."""
    is_theirs = (Invitation.user_id == user_id) | (Invitation.author_id == user_id)
    ids = union(
        select(Invitation.tournament_id).where(is_theirs),
        select(Entry.tournament_id).filter_by(user_id=user_id),
        select(HandIn.tournament_id).filter_by(user_id=user_id),
    )
    theirs = select(Tournament).where(Tournament.id.in_(ids))
    return list(session.scalars(theirs.order_by(Tournament.id)))


def entry_of(tournament: Tournament, user_id: int | None) -> Entry | None:
    if user_id is None:
        return None
    state = inspect(tournament)
    if state.session and "entries" in state.unloaded:  # fetch one row rather than load them all
        own = select(Entry).filter_by(tournament_id=tournament.id, user_id=user_id)
        return state.session.scalar(own)
    return next((entry for entry in tournament.entries if entry.user_id == user_id), None)


def deadline_for(tournament: Tournament, user_id: int | None) -> datetime:
    """The last moment at which this user's upload or entry may arrive."""
    own = (each.until for each in tournament.extensions if user_id and each.entrant_id == user_id)
    return max([tournament.deadline, *filter(None, own)])


def last_deadline(tournament: Tournament) -> datetime:
    """The latest `deadline_for` anyone. The start waits for what arrived by then."""
    return max([tournament.deadline, *(each.until for each in tournament.extensions if each.until)])


def is_open_to(tournament: Tournament, user_id: int | None, arrived_at: datetime) -> bool:
    """Whether this user may enter, or change their entry, by a request that arrived then.

    After the start, only a student may who has been let in late and does not play yet.
    """
    deadline = deadline_for(tournament, user_id)
    if arrived_at > deadline or tournament.status == "cancelled":
        return False
    if tournament.status == "waiting":
        return True
    is_let_in = tournament.kind == ROUND_ROBIN and deadline > tournament.deadline
    return is_let_in and not ((entry := entry_of(tournament, user_id)) and entry.number)


def is_listed(session: Session, tournament: Tournament, user_id: int) -> bool:
    """Whether a name on the class list has this account, or is tied to its entry."""
    return bool(_names_of(session, tournament, user_id))


def takes_part(session: Session, tournament: Tournament, user_id: int) -> bool:
    return bool(entry_of(tournament, user_id)) or is_listed(session, tournament, user_id)


def team_author(session: Session, tournament: Tournament, user_id: int) -> User | None:
    """The other account to whose entry the organiser has tied this student, if any."""
    ties = (each.author_id for each in _names_of(session, tournament, user_id))
    author_id = next((id for id in ties if id not in (None, user_id)), None)
    return session.get(User, author_id) if author_id else None


def is_set_aside(session: Session, tournament: Tournament, user_id: int) -> bool:
    """Whether this student's own bot counts for nobody, since their team's does."""
    names = _names_of(session, tournament, user_id)
    return bool(names) and all(each.entrant_id != user_id for each in names)


def needs_code(session: Session, tournament: Tournament, user: User) -> bool:
    return bool(tournament.join_code) and _is_stranger(session, tournament, user)


def is_shut_out(session: Session, tournament: Tournament, user: User) -> bool:
    """Whether only the class list may enter, and this user is not on it."""
    is_closed = bool(tournament.listed_only) and not tournament.join_code
    return is_closed and _is_stranger(session, tournament, user)


def is_full(session: Session, tournament: Tournament) -> bool:
    # Count rather than load the entries: at a deadline, hundreds of requests wait for the lock.
    count = select(func.count()).where(Entry.tournament_id == tournament.id, Entry.user_id > 0)
    reserved = len(house_entrants(True, tournament.house_master))
    return session.execute(count).scalar_one() >= MAX_ENTRIES - reserved


def require_open(tournament: Tournament, user: User, arrived_at: datetime) -> None:
    if not is_open_to(tournament, user.id, arrived_at):
        raise Conflict("Entries are closed, and can no longer be changed.")
    entry = entry_of(tournament, user.id)
    if entry and entry.out_cause == OutCause.DISQUALIFIED:
        raise Forbidden("The organiser has disqualified your entry.")


def require_may_enter(
    session: Session, tournament: Tournament, user: User, code: str, arrived_at: datetime
) -> None:
    require_open(tournament, user, arrived_at)
    if needs_code(session, tournament, user) and not codes_match(code, tournament.join_code):
        raise Forbidden("That is not the join code. Ask the organiser for it.")
    if is_shut_out(session, tournament, user):
        raise Forbidden("Only its class list may enter. Open the link that the organiser sent you.")
    if is_set_aside(session, tournament, user.id):
        raise Conflict("Your grade comes from your team's entry, so you need none of your own.")
    if not entry_of(tournament, user.id) and is_full(session, tournament):
        raise Conflict("This tournament is full.")


def _is_stranger(session: Session, tournament: Tournament, user: User) -> bool:
    return not (tournament.is_run_by(user) or takes_part(session, tournament, user.id))


def _names_of(session: Session, tournament: Tournament, user_id: int) -> list[Invitation]:
    listed = select(Invitation).filter_by(tournament_id=tournament.id, removed=False)
    is_theirs = (Invitation.user_id == user_id) | (Invitation.author_id == user_id)
    return list(session.scalars(listed.where(is_theirs)))
