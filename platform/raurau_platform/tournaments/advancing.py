"""Starting a tournament and keeping its matches queued. Every step is safe to repeat."""

from collections.abc import Callable
from datetime import datetime
from itertools import islice

from sqlalchemy import ColumnElement, delete, func, or_, select
from sqlalchemy.orm import Session

from raurau_platform.bots.house import house_version
from raurau_platform.bots.models import Version
from raurau_platform.brackets.formats import Fixture
from raurau_platform.matches.models import Match
from raurau_platform.matches.queueing import new_match, queue_job, queue_matches
from raurau_platform.queue.intakes import has_cleared
from raurau_platform.queue.models import Job
from raurau_platform.queue.slots import match_slots
from raurau_platform.storage.columns import now
from raurau_platform.storage.database import writing
from raurau_platform.tournaments.entries import (
    awaits_check,
    deadline_for,
    last_deadline,
    locked,
    obstacle,
    version_to_play,
)
from raurau_platform.tournaments.models import AuditEntry, Booking, Entry, Tournament
from raurau_platform.tournaments.queries import load_uploads, progress_of
from raurau_platform.tournaments.receipts import moment_text

# What the entries are seeded by.
SeedRating = Callable[[Session, Version], float]

# Enough that no slot turns to the ladders, and few enough that two tournaments take turns.
_QUEUED_PER_SLOT = 8


def advance_all(session: Session, rating: SeedRating) -> None:
    """It reads first and takes the write lock only if needed: mostly there is nothing to do."""
    is_due = (Tournament.status == "waiting") & (Tournament.starts_at <= now())
    live = select(Tournament).where(is_due | (Tournament.status == "running"))
    for tournament_id in [t.id for t in session.scalars(live).all() if _needs_a_step(session, t)]:
        with writing(session):
            advance(session, locked(session, tournament_id), rating)


def advance(session: Session, tournament: Tournament, rating: SeedRating) -> None:
    if tournament.paused:
        _hold(session, tournament)
        return
    is_due = tournament.status == "waiting" and tournament.starts_at <= now()
    if is_due and not why_it_waits(session, tournament):
        _start(session, tournament, rating)
    if tournament.status != "running":
        return
    for entry in _latecomers(session, tournament):
        _freeze(tournament, entry)
        if entry.out_in_round is None:
            entry.number, entry.late = len(tournament.seeded) + 1, True
    for entry, why in _unfit(tournament):
        put_out(session, entry)
        tournament.audit_log.append(AuditEntry(kind="withdraw", entry=entry, note=why))
    progress = progress_of(session, tournament)
    due = progress.sheet.schedule.due
    if not (due or awaits_latecomers(session, tournament)):
        tournament.status, tournament.ended_at = "finished", now()
    unbooked = (fixture for fixture in due if fixture not in progress.booked)
    room = max(_window(session) - _jobs(session, tournament), 0)
    _book(session, tournament, list(islice(unbooked, room)))


def why_it_waits(session: Session, tournament: Tournament) -> str | None:
    """What keeps a tournament from starting once its time has come."""
    if tournament.extensions and (last := last_deadline(tournament)) > now():
        return f"It starts when a student's extra time is up, on {moment_text(last)}."
    # Asked before the entries are read, or one could be stored between the two.
    if not has_cleared(session, last_deadline(tournament)):
        return "It starts as soon as the uploads that arrived in time have been stored."
    load_uploads(session, tournament)
    if any(map(awaits_check, tournament.entries)):
        return "It starts as soon as the uploads that arrived in time have been checked."
    if lacks_entries(tournament):
        return "It needs two entries that can play. The organiser can set a later deadline."
    return None


def why_it_runs_on(session: Session, tournament: Tournament) -> str | None:
    if tournament.status != "running" or not awaits_latecomers(session, tournament):
        return None
    until = moment_text(last_deadline(tournament))
    return f"It stays open for a student who was let in late, whose time is up on {until}."


def awaits_latecomers(session: Session, tournament: Tournament) -> bool:
    """Whether a running tournament may yet get an entry from a student who was let in late."""
    if not tournament.extensions:
        return False
    return not _is_past(session, last_deadline(tournament)) or bool(_unseeded(tournament))


def lacks_entries(tournament: Tournament) -> bool:
    hopefuls = {*_starters(tournament), *filter(awaits_check, tournament.entries)}
    return len(hopefuls) + len(tournament.house_entrants) < 2


def put_out(session: Session, entry: Entry) -> None:
    """Take an entry out as of the round that is on. Its unfinished matches are dropped."""
    tournament = entry.tournament
    if entry.number:
        plays = or_(Booking.first == entry.number, Booking.second == entry.number)
        drop_unfinished(session, tournament, plays)
    entry.out_in_round = progress_of(session, tournament).sheet.schedule.round


def drop_unfinished(session: Session, tournament: Tournament, *where: ColumnElement[bool]) -> None:
    """A slot that is playing one of them finds its lease gone, and stops."""
    booked = select(Booking.match_id).where(Booking.tournament_id == tournament.id, *where)
    # Jobs first, as a slot locks them. This waits for a result that is being written.
    session.execute(delete(Job).where(Job.match_id.in_(booked)))
    session.execute(delete(Match).where(Match.id.in_(booked), Match.status != "finished"))


def release_held(session: Session, tournament: Tournament) -> None:
    held = select(Match).join(Booking).outerjoin(Job).where(Booking.tournament_id == tournament.id)
    held = held.where(Match.status == "queued", Job.id.is_(None)).order_by(Match.id)
    for match in session.scalars(held).all():
        queue_job(session, match)


def _hold(session: Session, tournament: Tournament) -> None:
    """The matches stay, so that their count of attempts does. Running ones play on."""
    booked = select(Booking.match_id).where(Booking.tournament_id == tournament.id)
    session.execute(delete(Job).where(Job.match_id.in_(booked), Job.lease.is_(None)))


def _needs_a_step(session: Session, tournament: Tournament) -> bool:
    if tournament.paused:
        return _jobs(session, tournament, Job.lease.is_(None)) > 0
    if tournament.status == "waiting":
        return not why_it_waits(session, tournament)
    if _unfit(tournament) or _latecomers(session, tournament):
        return True
    if _jobs(session, tournament) > _window(session) // 2:
        return False
    progress = progress_of(session, tournament)
    due = progress.sheet.schedule.due
    if not due:
        return not awaits_latecomers(session, tournament)
    return any(fixture not in progress.booked for fixture in due)


def _is_past(session: Session, deadline: datetime) -> bool:
    return deadline < now() and has_cleared(session, deadline)


def _unseeded(tournament: Tournament) -> list[Entry]:
    return [e for e in tournament.entries if e.number is None and e.out_in_round is None]


def _latecomers(session: Session, tournament: Tournament) -> list[Entry]:
    """Those whose own time is up, and whose uploads are stored and checked."""
    return [
        entry
        for entry in _unseeded(tournament)
        if _is_past(session, deadline_for(tournament, entry.user_id)) and not awaits_check(entry)
    ]


def _jobs(session: Session, tournament: Tournament, *where: ColumnElement[bool]) -> int:
    jobs = select(func.count(Job.id)).join(Booking, Booking.match_id == Job.match_id)
    return session.execute(jobs.where(Booking.tournament_id == tournament.id, *where)).scalar_one()


def _window(session: Session) -> int:
    return _QUEUED_PER_SLOT * match_slots(session)


def _starters(tournament: Tournament) -> list[Entry]:
    return [e for e in tournament.entries if e.out_in_round is None and not obstacle(e)]


def _unfit(tournament: Tournament) -> list[tuple[Entry, str]]:
    playing = (entry for entry in tournament.seeded.values() if entry.out_in_round is None)
    return [(entry, why) for entry in playing if (why := obstacle(entry))]


def _start(session: Session, tournament: Tournament, rating: SeedRating) -> None:
    for name in tournament.house_entrants:
        house = house_version(session, name)
        tournament.entries.append(Entry(bot=house.bot, version=house))
    for entry in tournament.entries:
        _freeze(tournament, entry)
    # The sort is stable, so the unrated follow in the order in which they entered.
    by_rating = sorted(_starters(tournament), key=lambda entry: -rating(session, _version(entry)))
    for number, entry in enumerate(by_rating, start=1):
        entry.number = number
    tournament.status = "running"


def _freeze(tournament: Tournament, entry: Entry) -> None:
    entry.version, entry.follows = version_to_play(entry), False
    entry.bot = entry.version.bot if entry.version else entry.bot
    if entry.out_in_round is None and (why := obstacle(entry)):
        entry.out_in_round = 0
        tournament.audit_log.append(AuditEntry(kind="withdraw", entry=entry, note=why))


def _book(session: Session, tournament: Tournament, fixtures: list[Fixture]) -> None:
    seeded, bookings = tournament.seeded, []
    for fixture in fixtures:
        versions = [_version(seeded[number]) for number in (fixture.first, fixture.second)]
        match = new_match(
            "tournament", tournament, versions, key=fixture.key(tournament.secret_seed)
        )
        position = [seat.version for seat in match.participants].index(versions[0])
        booking = Booking(
            tournament_id=tournament.id, match=match, position=position, **fixture._asdict()
        )
        bookings.append(booking)
    queue_matches(session, [booking.match for booking in bookings])
    session.add_all(bookings)


def _version(entry: Entry) -> Version:
    assert entry.version, "an entry without a version is left out at the start"
    return entry.version
