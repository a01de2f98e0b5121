"""What an organiser can do. Every act is recorded, and shown on the tournament's page."""

from dataclasses import dataclass
from datetime import UTC, datetime

from sqlalchemy.orm import Session

from raurau import Rules
from raurau_platform.accounts.models import User
from raurau_platform.brackets.formats import Format
from raurau_platform.brackets.languages import ANY
from raurau_platform.core.errors import Conflict, Forbidden, NotFound, Refused
from raurau_platform.core.names import clean_name
from raurau_platform.matches.models import Match
from raurau_platform.matches.queueing import queue_job
from raurau_platform.storage.columns import LAST_YEAR, now
from raurau_platform.storage.database import fetch
from raurau_platform.tournaments import students
from raurau_platform.tournaments.advancing import (
    SeedRating,
    advance,
    drop_unfinished,
    lacks_entries,
    put_out,
    release_held,
)
from raurau_platform.tournaments.entries import last_deadline, locked
from raurau_platform.tournaments.invitations import unlink
from raurau_platform.tournaments.models import AuditEntry, Tournament
from raurau_platform.tournaments.queries import booking_of
from raurau_sandbox import Clock
from raurau_sandbox.master import why_master_cannot_run

NAME_LENGTH = 80
NOTE_LENGTH = 300

# Each act, as it reads after the name of who did it.
ACTS = {
    "reschedule": "changed the times",
    "start": "closed the entries and started the tournament",
    "pause": "paused the tournament",
    "resume": "resumed the tournament",
    "cancel": "cancelled the tournament",
    "disqualify": "disqualified",
    "replay": "had a failed match played again",
    "extend": "changed one student's own deadline",
    "tie": "tied a name on the class list to",
    "untie": "untied a name on the class list from an entry",
    "correct": "corrected a name on the class list",
    "relink": "made a new link for a student",
    "remove": "took a student off the class list",
    "restore": "put a student back on the class list",
    "withdraw": "withdrew",
    "delete": "noted that a student deleted their account",
}
ORDERS = tuple(kind for kind in ACTS if kind not in ("withdraw", "delete"))
_ON_A_STUDENT = ("extend", "tie", "untie", "correct", "relink", "remove", "restore")


@dataclass(frozen=True)
class Order:
    """An act that is asked for, with what its kind needs."""

    kind: str
    note: str = ""
    entry_id: int | None = None
    match_id: int | None = None
    deadline: datetime | None = None
    starts_at: datetime | None = None
    student_id: int | None = None
    account: str = ""
    name: str = ""
    details: str | None = None


def create_tournament(
    session: Session,
    organiser: User,
    name: str,
    format: Format,
    rules: Rules,
    clock: Clock,
    deadline: datetime,
    starts_at: datetime,
    join_code: str = "",
    house_bots: bool = False,
    house_master: bool = False,
    languages: str = ANY,
) -> Tournament:
    require_organiser(organiser)
    if rules.players != 2:
        raise Refused("A tournament's matches are duels, so its rules are for 2 players.")
    if house_master and (reason := why_master_cannot_run()):
        raise Refused(reason)
    tournament = Tournament(
        name=clean_name(name, "A tournament's name", NAME_LENGTH),
        organiser_id=organiser.id,
        kind=format.kind,
        rounds=format.rounds,
        extra_matches=format.extra_matches,
        join_code=join_code.strip() and clean_name(join_code, "The join code"),
        house_bots=house_bots,
        house_master=house_master,
        languages=languages,
    )
    tournament.set_terms(rules, clock, format.deals)
    _set_times(tournament, deadline, starts_at)
    session.add(tournament)
    session.flush()
    return tournament


def require_organiser(user: User) -> None:
    if not user.is_organiser:
        raise Forbidden("Only an organiser can create a tournament. An admin can make you one.")


def require_running_it(tournament: Tournament, user: User) -> Tournament:
    if not tournament.is_run_by(user):
        raise Forbidden("Only this tournament's organiser or an admin can do that.")
    return tournament


def carry_out(
    session: Session, tournament_id: int, user: User, order: Order, rating: SeedRating
) -> Tournament:
    tournament = require_running_it(locked(session, tournament_id), user)
    if order.kind not in ORDERS:
        raise Refused(f"The acts are: {', '.join(ORDERS)}.")
    # Copied code, like a wrong name, often comes to light only after the last match.
    is_for_any_time = order.kind in ("disqualify", *_ON_A_STUDENT)
    if tournament.status == "cancelled" or (tournament.has_ended and not is_for_any_time):
        raise Conflict(f"This tournament is {tournament.status}.")
    note = order.note.strip() and clean_name(order.note, "The reason", NOTE_LENGTH)
    act = AuditEntry(actor_id=user.id, kind=order.kind, note=note)
    match order.kind:
        case "reschedule" | "start":
            _reschedule(tournament, order, act)
        case "pause" | "resume":
            _pause(session, tournament, order.kind == "pause")
        case "cancel":
            drop_unfinished(session, tournament)
            tournament.status, tournament.paused, tournament.ended_at = "cancelled", False, now()
        case "disqualify":
            _disqualify(session, tournament, order.entry_id, act)
        case "replay":
            _replay(session, tournament, order.match_id, act)
        case _:
            _act_on_student(session, tournament, order, act)
    tournament.audit_log.append(act)
    advance(session, tournament, rating)
    return tournament


def _set_times(tournament: Tournament, deadline: datetime, starts_at: datetime) -> None:
    """A deadline in the past would shut out uploads that were in time when they came."""
    if deadline != tournament.deadline and deadline <= now():
        raise Refused("The entry deadline must be in the future.")
    if starts_at < deadline:
        raise Refused("The start cannot be before the entry deadline.")
    if starts_at.year > LAST_YEAR:
        raise Refused(f"The start must be before the year {LAST_YEAR + 1}.")
    tournament.deadline, tournament.starts_at = deadline, starts_at


def _reschedule(tournament: Tournament, order: Order, act: AuditEntry) -> None:
    if tournament.status != "waiting":
        raise Conflict("This tournament has started already.")
    if order.kind == "start":
        if last_deadline(tournament) > max(tournament.deadline, now()):
            raise Conflict("A student still has extra time. Wait for it, or end it first.")
        if lacks_entries(tournament):
            raise Conflict("A tournament needs two entries that can play.")
        tournament.starts_at, tournament.paused = now(), False
        tournament.deadline = min(tournament.deadline, tournament.starts_at)
        for student in tournament.extensions:
            student.until = student.until and min(student.until, tournament.starts_at)
        return
    if not (order.deadline and order.starts_at):
        raise Refused("Give both the entry deadline and the start.")
    before = f"The deadline was {tournament.deadline.astimezone(UTC):%d %b %Y, %H:%M} UTC."
    _set_times(tournament, order.deadline, order.starts_at)
    act.note = f"{before} {act.note}".strip()


def _pause(session: Session, tournament: Tournament, paused: bool) -> None:
    if tournament.paused == paused:
        raise Conflict(f"This tournament is {'paused already' if paused else 'not paused'}.")
    tournament.paused = paused
    if not paused:
        release_held(session, tournament)


def _disqualify(
    session: Session, tournament: Tournament, entry_id: int | None, act: AuditEntry
) -> None:
    entry = next((entry for entry in tournament.entries if entry.id == entry_id), None)
    if entry is None:
        raise NotFound("This tournament has no such entry.")
    if entry.out_in_round is not None:
        raise Conflict(f"{entry.bot.name} is out already.")
    if not act.note:
        raise Refused("Give a reason. It is shown on the tournament's page.")
    put_out(session, entry)
    act.entry_id = entry.id


def _act_on_student(
    session: Session, tournament: Tournament, order: Order, act: AuditEntry
) -> None:
    if order.kind == "extend" and order.account:
        student = students.of_account(session, tournament, order.account)
    else:
        student = students.find(session, tournament, order.student_id, order.kind == "restore")
    act.invitation_id = student.id
    match order.kind:
        case "extend":
            act.note = f"{students.extend(student, order.deadline)} {act.note}".strip()
        case "tie":
            act.entry_id = students.tie(student, order.entry_id).id
        case "untie":
            student.author_id = None
        case "correct":
            students.correct(student, order.name, order.details)
        case "relink":
            unlink(student)
        case "remove":
            student.removed = True
        case "restore":
            students.restore(session, student)
    session.flush()
    session.expire(tournament, ["extensions"])


def _replay(
    session: Session, tournament: Tournament, match_id: int | None, act: AuditEntry
) -> None:
    booking = booking_of(session, fetch(session, Match, match_id)) if match_id else None
    if booking is None or booking.tournament_id != tournament.id:
        raise NotFound("This tournament has no such match.")
    if booking.match.status != "failed":
        raise Conflict("Only a match that failed can be played again. A result always stands.")
    booking.match.finished_at = None
    queue_job(session, booking.match)
    act.note = f"Match {match_id}. {act.note}".strip()
