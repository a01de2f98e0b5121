"""Creating a tournament, and the organiser's actions. Each is logged on its public page."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy.orm import Session

from raurau import Rules
from raurau_platform.accounts.models import User
from raurau_platform.brackets.formats import Format
from raurau_platform.brackets.languages import ANY
from raurau_platform.core.errors import Conflict, Forbidden, NotFound, Refused
from raurau_platform.core.names import clean_name
from raurau_platform.core.times import format_utc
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
    requester_of,
    requeue_paused,
    take_out,
)
from raurau_platform.tournaments.entries import last_deadline, lock_tournament
from raurau_platform.tournaments.hand_ins import sync_late_authors
from raurau_platform.tournaments.invitations import unlink, update_entries
from raurau_platform.tournaments.kept_code import erase
from raurau_platform.tournaments.models import AuditEntry, Entry, OutCause, Tournament
from raurau_platform.tournaments.queries import fixture_match_of
from raurau_platform.tournaments.records import Records
from raurau_sandbox import HOUSE_BOTS, Clock, house_entrants

NAME_LENGTH = 80
NOTE_LENGTH = 300

# How each kind of action reads in the log, after the name of whoever took it.
ACTION_PHRASES = {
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
    "restrict": "allowed only the class list to enter",
    "open": "allowed anyone to enter",
    "erase": "erased the code of",
}
ACTION_KINDS = tuple(ACTION_PHRASES)
# What the arena does by itself.
ACTION_PHRASES |= {
    "withdraw": "withdrew",
    "delete": "noted that a student deleted their account",
    "admit": "drew fresh cards for the latecomer",
    "rank": "added to the standings the latecomer",
    "upgrade": "was upgraded, and replaced",
    "downtime": "moved a deadline, because the site was down",
}
_STUDENT_ACTIONS = ("extend", "tie", "untie", "correct", "relink", "remove", "restore")
# Copied code, like a wrong name, often comes to light only after the last match.
_AFTER_THE_END = ("disqualify", "erase", "replay", "resume", *_STUDENT_ACTIONS)


@dataclass(frozen=True)
class OrganiserAction:
    """What an organiser asks for. Each `kind` uses only some of the other fields."""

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
    for house_bot in house_entrants(house_bots, house_master):
        if reason := HOUSE_BOTS[house_bot].why_unavailable():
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


def require_can_manage(tournament: Tournament, user: User) -> Tournament:
    if not tournament.is_run_by(user):
        raise Forbidden("Only this tournament's organiser or an admin can do that.")
    return tournament


def apply_action(
    session: Session, tournament_id: int, user: User, action: OrganiserAction, rating: SeedRating
) -> Tournament:
    """Check an action, carry it out and log it. Then advance the tournament."""
    tournament = require_can_manage(lock_tournament(session, tournament_id), user)
    if action.kind not in ACTION_KINDS:
        raise Refused(f"The acts are: {', '.join(ACTION_KINDS)}.")
    is_allowed_after_the_end = action.kind in _AFTER_THE_END
    if tournament.status == "cancelled" or (tournament.has_ended and not is_allowed_after_the_end):
        raise Conflict(f"This tournament is {tournament.status}.")
    note = action.note.strip() and clean_name(action.note, "The reason", NOTE_LENGTH)
    logged = AuditEntry(actor_id=user.id, kind=action.kind, note=note)
    match action.kind:
        case "reschedule" | "start":
            _reschedule(session, tournament, action, logged)
        case "pause" | "resume":
            _pause(session, tournament, action.kind == "pause")
        case "cancel":
            drop_unfinished(session, tournament)
            tournament.status, tournament.paused, tournament.ended_at = "cancelled", False, now()
        case "disqualify":
            _disqualify(session, tournament, action.entry_id, logged)
        case "restrict" | "open":
            tournament.listed_only = action.kind == "restrict"
        case "erase":
            erase(session, entry := _find_entry(tournament, action.entry_id))
            logged.entry_id = entry.id
        case "replay":
            _replay(session, tournament, action.match_id, logged)
        case _:
            _act_on_student(session, tournament, action, logged)
    tournament.audit_log.append(logged)
    advance(session, tournament, rating)
    return tournament


def _set_times(tournament: Tournament, deadline: datetime, starts_at: datetime) -> None:
    """Set the deadline and the start. A past deadline would make earlier uploads late."""
    if deadline != tournament.deadline and deadline <= now():
        raise Refused("The entry deadline must be in the future.")
    if starts_at < deadline:
        raise Refused("The start cannot be before the entry deadline.")
    if starts_at.year > LAST_YEAR:
        raise Refused(f"The start must be before the year {LAST_YEAR + 1}.")
    tournament.deadline, tournament.starts_at = deadline, starts_at


def _reschedule(
    session: Session, tournament: Tournament, action: OrganiserAction, logged: AuditEntry
) -> None:
    if tournament.status != "waiting":
        raise Conflict("This tournament has started already.")
    if action.kind == "start":
        if last_deadline(tournament) > max(tournament.deadline, now()):
            raise Conflict("A student still has extra time. Wait for it, or end it first.")
        if lacks_entries(tournament, Records(session, tournament)):
            raise Conflict("A tournament needs two entries that can play.")
        tournament.starts_at, tournament.paused = now(), False
        tournament.deadline = min(tournament.deadline, tournament.starts_at)
        for student in tournament.extensions:
            student.until = student.until and min(student.until, tournament.starts_at)
        return
    if not (action.deadline and action.starts_at):
        raise Refused("Give both the entry deadline and the start.")
    before = tournament.deadline
    _set_times(tournament, action.deadline, action.starts_at)
    sync_late_authors(session, tournament, before)
    logged.note = f"The deadline was {format_utc(before)}. {logged.note}".strip()


def _pause(session: Session, tournament: Tournament, paused: bool) -> None:
    if tournament.paused == paused:
        raise Conflict(f"This tournament is {'paused already' if paused else 'not paused'}.")
    tournament.paused = paused
    if not paused:
        requeue_paused(session, tournament)


def _find_entry(tournament: Tournament, entry_id: int | None) -> Entry:
    entry = next((entry for entry in tournament.entries if entry.id == entry_id), None)
    if entry is None:
        raise NotFound("This tournament has no such entry.")
    return entry


def _disqualify(
    session: Session, tournament: Tournament, entry_id: int | None, logged: AuditEntry
) -> None:
    entry = _find_entry(tournament, entry_id)
    if entry.out_in_round is not None:
        raise Conflict(f"{entry.bot.name} is out already.")
    if not logged.note:
        raise Refused("Give a reason. It is shown on the tournament's page.")
    take_out(session, entry, OutCause.DISQUALIFIED, logged.note)
    logged.entry_id = entry.id


def _act_on_student(
    session: Session, tournament: Tournament, action: OrganiserAction, logged: AuditEntry
) -> None:
    if action.kind == "extend" and action.account:
        student = students.student_for_account(session, tournament, action.account)
    else:
        student = students.find(session, tournament, action.student_id, action.kind == "restore")
    logged.invitation_id, former = student.id, (student.user_id, student.author_id)
    match action.kind:
        case "extend":
            note = students.extend(session, student, action.deadline)
            logged.note = f"{note} {logged.note}".strip()
        case "tie":
            logged.entry_id = students.tie(student, action.entry_id).id
        case "untie":
            student.author_id = None
        case "correct":
            students.correct(student, action.name, action.details)
        case "relink":
            unlink(student)
        case "remove":
            student.removed = True
        case "restore":
            students.restore(session, student)
    # An own deadline in the past lets in an upload that has come already.
    update_entries(session, student, former, action.deadline if action.kind == "extend" else None)


def _replay(
    session: Session, tournament: Tournament, match_id: int | None, logged: AuditEntry
) -> None:
    found = fixture_match_of(session, fetch(session, Match, match_id)) if match_id else None
    if found is None or found.tournament_id != tournament.id:
        raise NotFound("This tournament has no such match.")
    if found.match.status != "failed":
        raise Conflict("Only a match that failed can be played again. A result always stands.")
    found.match.finished_at = None
    queue_job(session, found.match, requester_of(tournament))
    logged.note = f"Match {match_id}. {logged.note}".strip()
