"""Starts tournaments and keeps their matches queued. Every step is safe to repeat."""

from collections.abc import Callable
from datetime import datetime
from itertools import islice

from sqlalchemy import ColumnElement, delete, func, or_, select
from sqlalchemy.orm import Session

from raurau_platform.bots.house import house_version, is_outdated
from raurau_platform.bots.models import Version
from raurau_platform.brackets.formats import Fixture, new_seed, seed_hash
from raurau_platform.core.times import format_utc
from raurau_platform.grading.grades import GradeStatus
from raurau_platform.matches.models import Match
from raurau_platform.matches.queueing import new_match, queue_job, queue_matches
from raurau_platform.queue.models import Job
from raurau_platform.queue.slots import match_slots
from raurau_platform.queue.web_processes import requests_done_before
from raurau_platform.storage.columns import now
from raurau_platform.storage.database import writing
from raurau_platform.tournaments.entries import deadline_for, last_deadline, lock_tournament
from raurau_platform.tournaments.models import AuditEntry, Entry, FixtureMatch, OutCause, Tournament
from raurau_platform.tournaments.queries import progress_of
from raurau_platform.tournaments.records import Records, record_of
from raurau_platform.tournaments.status import OUT_NOTES, Status, obstacle

# Gives the rating by which an entry is seeded.
SeedRating = Callable[[Session, Version], float]

# Matches kept in the queue for each slot. With fewer, idle slots would play ladder matches.
# With more, one tournament would keep another waiting.
_QUEUED_PER_SLOT = 8


def advance_all(session: Session, rating: SeedRating) -> None:
    """Advance every tournament that needs it. Mostly none does, so check before locking."""
    is_due = (Tournament.status == "waiting") & (Tournament.starts_at <= now())
    is_to_join = Entry.provisional | (Entry.number.is_(None) & Entry.out_in_round.is_(None))
    has_latecomer = (Tournament.status == "finished") & Tournament.entries.any(is_to_join)
    live = select(Tournament).where(is_due | (Tournament.status == "running") | has_latecomer)
    ids = [each.id for each in session.scalars(live).all() if _needs_advancing(session, each)]
    for tournament_id in ids:
        with writing(session):
            advance(session, lock_tournament(session, tournament_id), rating)


def advance(session: Session, tournament: Tournament, rating: SeedRating) -> None:
    """Start, queue matches for, or finish a tournament that the caller has locked."""
    if tournament.paused:
        _unqueue_waiting(session, tournament)
        return
    is_due = tournament.status == "waiting" and tournament.starts_at <= now()
    if is_due and not why_start_waits(session, tournament):
        _start(session, tournament, rating)
    if tournament.status not in ("running", "finished"):
        return
    for entry in _latecomers(session, tournament):
        _admit(session, entry)
    for entry, cause in _unable_to_play(tournament).items():
        take_out(session, entry, cause, OUT_NOTES[cause])
        _log(entry, "withdraw", entry.out_note)
    progress = progress_of(session, tournament, with_provisional=True)
    due = progress.view.schedule.due
    if not due:
        _conclude(session, tournament)
    unqueued = (fixture for fixture in due if fixture not in progress.matches)
    room = max(_queue_limit(session) - _count_jobs(session, tournament), 0)
    _queue_fixtures(session, tournament, list(islice(unqueued, room)))


def why_start_waits(session: Session, tournament: Tournament) -> str | None:
    """What keeps a tournament from starting once its time has come."""
    if tournament.extensions and (last := last_deadline(tournament)) > now():
        return f"It starts when a student's extra time is up, on {format_utc(last)}."
    # Check this before reading the entries. Otherwise an entry stored in between would be missed.
    if not requests_done_before(session, last_deadline(tournament)):
        return "It starts as soon as the uploads that arrived in time have been stored."
    records = Records(session, tournament)
    if awaits_checks(tournament, records):
        return "It starts as soon as the uploads that arrived in time have been checked."
    if lacks_entries(tournament, records):
        return "It needs two entries that can play. The organiser can set a later deadline."
    return None


def latecomer_notice(session: Session, tournament: Tournament) -> str | None:
    """What a tournament that has started says about students who were let in late."""
    if tournament.status == "running" and _awaits_latecomers(session, tournament):
        until = format_utc(last_deadline(tournament))
        return f"It stays open for a student who was let in late, whose time is up on {until}."
    if tournament.status == "finished" and (
        _awaits_latecomers(session, tournament) or _provisional(tournament)
    ):
        return "A student was let in late. They join these standings after their last match."
    return None


def awaits_checks(tournament: Tournament, records: Records) -> bool:
    return any(records.of_entry(entry).status.awaits_check for entry in tournament.entries)


def lacks_entries(tournament: Tournament, records: Records) -> bool:
    """Whether fewer than two entries can play, even if all pending checks pass."""
    grades = [records.of_entry(entry).status.grade for entry in tournament.entries]
    return grades.count(GradeStatus.ENTERED) + len(tournament.house_entrants) < 2


def take_out(session: Session, entry: Entry, cause: OutCause, note: str) -> None:
    """Take an entry out from the current round on, and drop its unfinished matches."""
    tournament = entry.tournament
    if entry.number:
        plays = or_(FixtureMatch.first == entry.number, FixtureMatch.second == entry.number)
        drop_unfinished(session, tournament, plays)
    entry.out_in_round = progress_of(session, tournament).view.schedule.round
    entry.out_cause, entry.out_note = cause, note


def drop_unfinished(session: Session, tournament: Tournament, *where: ColumnElement[bool]) -> None:
    """Delete unfinished matches. A slot that is playing one finds its lease gone, and stops."""
    match_ids = select(FixtureMatch.match_id).where(
        FixtureMatch.tournament_id == tournament.id, *where
    )
    # Jobs first, which is the order in which a slot locks. So a result being stored is awaited.
    session.execute(delete(Job).where(Job.match_id.in_(match_ids)))
    session.execute(delete(Match).where(Match.id.in_(match_ids), Match.status != "finished"))


def requester_of(tournament: Tournament) -> str:
    """The name under which a tournament gets its share of the slots."""
    return f"tournament:{tournament.id}"


def requeue_paused(session: Session, tournament: Tournament) -> None:
    """Queue again the matches whose jobs a pause has deleted."""
    paused = (
        select(Match)
        .join(FixtureMatch)
        .outerjoin(Job)
        .where(FixtureMatch.tournament_id == tournament.id)
    )
    paused = paused.where(Match.status == "queued", Job.id.is_(None)).order_by(Match.id)
    for match in session.scalars(paused).all():
        queue_job(session, match, requester_of(tournament))


def _unqueue_waiting(session: Session, tournament: Tournament) -> None:
    """Delete the waiting jobs, for a pause. Their matches stay, to keep the count of attempts."""
    match_ids = select(FixtureMatch.match_id).where(FixtureMatch.tournament_id == tournament.id)
    session.execute(delete(Job).where(Job.match_id.in_(match_ids), Job.lease.is_(None)))


def _needs_advancing(session: Session, tournament: Tournament) -> bool:
    if tournament.paused:
        return _count_jobs(session, tournament, Job.lease.is_(None)) > 0
    if tournament.status == "waiting":
        return not why_start_waits(session, tournament)
    if _unable_to_play(tournament) or _latecomers(session, tournament):
        return True
    if _count_jobs(session, tournament) > _queue_limit(session) // 2:
        return False
    if tournament.has_ended and not _provisional(tournament):
        return False
    progress = progress_of(session, tournament, with_provisional=True)
    due = progress.view.schedule.due
    if not due:
        return tournament.has_ended or not _awaits_latecomers(session, tournament)
    return any(fixture not in progress.matches for fixture in due)


def _conclude(session: Session, tournament: Tournament) -> None:
    """With no match left to play, finish the tournament or rank its latecomers."""
    if tournament.status == "running" and not _awaits_latecomers(session, tournament):
        tournament.status, tournament.ended_at = "finished", now()
    for entry in _provisional(tournament):
        entry.provisional = False
        _log(entry, "rank", f"Its seed was {entry.secret_seed}." if entry.secret_seed else "")


def _awaits_latecomers(session: Session, tournament: Tournament) -> bool:
    """Whether a student who was let in after the start may yet join."""
    if _waiting_to_join(tournament):
        return True
    return bool(tournament.extensions) and not _has_passed(session, last_deadline(tournament))


def _provisional(tournament: Tournament) -> list[Entry]:
    return [entry for entry in tournament.entries if entry.provisional]


def _has_passed(session: Session, deadline: datetime) -> bool:
    """Whether a deadline is over, and all requests that arrived before it are stored."""
    return deadline < now() and requests_done_before(session, deadline)


def _waiting_to_join(tournament: Tournament) -> list[Entry]:
    return [e for e in tournament.entries if not e.is_frozen]


def _latecomers(session: Session, tournament: Tournament) -> list[Entry]:
    """The late entries that can join: their time is up, and their uploads are checked."""
    return [
        entry
        for entry in _waiting_to_join(tournament)
        if _has_passed(session, deadline_for(tournament, entry.user_id))
        and not record_of(session, tournament, entry.user_id).status.awaits_check
    ]


def _count_jobs(session: Session, tournament: Tournament, *where: ColumnElement[bool]) -> int:
    jobs = select(func.count(Job.id)).join(FixtureMatch, FixtureMatch.match_id == Job.match_id)
    return session.execute(
        jobs.where(FixtureMatch.tournament_id == tournament.id, *where)
    ).scalar_one()


def _queue_limit(session: Session) -> int:
    return _QUEUED_PER_SLOT * match_slots(session)


def _unable_to_play(tournament: Tournament) -> dict[Entry, OutCause]:
    """The entries to withdraw. After the end there are none: a grade stands, whatever happens."""
    playing = () if tournament.has_ended else tournament.seeded.values()
    return {e: cause for e in playing if e.out_in_round is None and (cause := obstacle(e.bot))}


def _log(entry: Entry, kind: str, note: str) -> None:
    entry.tournament.audit_log.append(AuditEntry(kind=kind, entry=entry, note=note))


def _start(session: Session, tournament: Tournament, rating: SeedRating) -> None:
    records = Records(session, tournament)
    for entry in tournament.entries:
        _freeze(entry, records.of_entry(entry).status)
    for name in tournament.house_entrants:
        house = house_version(session, name)
        tournament.entries.append(Entry(bot=house.bot, version=house))
    # The sort is stable, so the unrated follow in the order in which they entered.
    playing = [entry for entry in tournament.entries if entry.out_in_round is None]
    by_rating = sorted(playing, key=lambda entry: -rating(session, _version(entry)))
    for number, entry in enumerate(by_rating, start=1):
        entry.number = number
    tournament.status = "running"


def _admit(session: Session, entry: Entry) -> None:
    """Give a latecomer the next number. After the end it gets fresh cards, and is provisional."""
    tournament = entry.tournament
    _freeze(entry, record_of(session, tournament, entry.user_id).status)
    if entry.out_in_round is not None:
        return
    seeded = tournament.seeded
    entry.number, entry.late = len(seeded) + 1, True
    if tournament.has_ended:
        entry.provisional, entry.secret_seed = True, new_seed()
        gone = [each for each in seeded.values() if each.out_in_round is None and _lacks_code(each)]
        for each in gone:
            each.last_opponent = each.last_opponent or len(seeded)
        note = f"Its seed's hash is {seed_hash(entry.secret_seed)}."
        _log(entry, "admit", note + " It meets no entry whose code is gone." * bool(gone))


def _lacks_code(entry: Entry) -> bool:
    return entry.erased or is_outdated(_version(entry))


def _freeze(entry: Entry, status: Status) -> None:
    """Fix which version plays. An entry that cannot play is withdrawn."""
    entry.version = status.version
    entry.bot = status.code.bot if status.code else entry.bot
    cause = obstacle(entry.bot) or (None if entry.version else OutCause.NOTHING_PASSED)
    if cause and entry.out_in_round is None:
        entry.out_in_round, entry.out_cause, entry.out_note = 0, cause, OUT_NOTES[cause]
        _log(entry, "withdraw", entry.out_note)


def _queue_fixtures(session: Session, tournament: Tournament, fixtures: list[Fixture]) -> None:
    seeded, late_seeds, rows = tournament.seeded, tournament.late_seeds, []
    for fixture in fixtures:
        versions = [_version(seeded[number]) for number in (fixture.first, fixture.second)]
        key = fixture.key(tournament.secret_seed, late_seeds)
        match = new_match("tournament", tournament, versions, key=key)
        position = [seat.version for seat in match.participants].index(versions[0])
        row = FixtureMatch(
            tournament_id=tournament.id, match=match, position=position, **fixture._asdict()
        )
        rows.append(row)
    queue_matches(session, [row.match for row in rows], requester_of(tournament))
    session.add_all(rows)


def _version(entry: Entry) -> Version:
    assert entry.version, "an entry without a version is left out at the start"
    return entry.version
