"""Entering a tournament, and which version of an entered bot plays."""

from datetime import datetime
from itertools import takewhile

from sqlalchemy import func, inspect, select, update
from sqlalchemy.orm import Session

from raurau.house import BOTS
from raurau_platform.accounts.models import User
from raurau_platform.accounts.users import same_code
from raurau_platform.bots.models import Bot, Version
from raurau_platform.brackets.formats import MAX_ENTRIES
from raurau_platform.brackets.languages import why_barred
from raurau_platform.core.errors import Conflict, Forbidden, Refused
from raurau_platform.storage.columns import now
from raurau_platform.storage.database import fetch, lock
from raurau_platform.tournaments.models import AuditEntry, Entry, Invitation, Tournament

NOTHING_PASSED = "No upload has passed its check."


def locked(session: Session, tournament_id: int) -> Tournament:
    """A tournament changes one transaction at a time."""
    lock(session, f"tournament {tournament_id}")
    session.flush()
    session.expire_all()
    return fetch(session, Tournament, tournament_id)


def entry_of(tournament: Tournament, user: User | None) -> Entry | None:
    if user is None:
        return None
    state = inspect(tournament)
    if state.session and "entries" in state.unloaded:  # a page for one reader need not load all
        own = select(Entry).filter_by(tournament_id=tournament.id, user_id=user.id)
        return state.session.scalar(own)
    return next((entry for entry in tournament.entries if entry.user_id == user.id), None)


def deadline_for(tournament: Tournament, user_id: int | None) -> datetime:
    """The last moment at which this user's upload or entry may arrive."""
    own = (each.until for each in tournament.extensions if user_id and each.entrant_id == user_id)
    return max([tournament.deadline, *filter(None, own)])


def last_deadline(tournament: Tournament) -> datetime:
    """The latest `deadline_for` anyone. The start waits for what arrived by then."""
    return max([tournament.deadline, *(each.until for each in tournament.extensions if each.until)])


def is_open_to(tournament: Tournament, user_id: int | None, arrived_at: datetime) -> bool:
    """After the start it is open only to a student who is let in late, and does not play yet."""
    deadline = deadline_for(tournament, user_id)
    if tournament.status == "running" and tournament.deadline < deadline >= arrived_at:
        return not any(entry.user_id == user_id for entry in tournament.seeded.values())
    return tournament.status == "waiting" and arrived_at <= deadline


def needs_code(session: Session, tournament: Tournament, user: User) -> bool:
    if not tournament.join_code or entry_of(tournament, user) or tournament.is_run_by(user):
        return False
    invited = select(Invitation.id).filter_by(tournament_id=tournament.id, removed=False)
    is_theirs = (Invitation.user_id == user.id) | (Invitation.author_id == user.id)
    return session.scalar(invited.where(is_theirs)) is None


def shared_entry(session: Session, tournament: Tournament, user: User | None) -> Entry | None:
    """Another account's entry, to which the organiser has tied this student."""
    if user is None:
        return None
    tie = select(Invitation.author_id).filter_by(tournament_id=tournament.id, removed=False)
    author_id = session.scalar(tie.filter_by(user_id=user.id))
    if author_id in (None, user.id):
        return None
    return entry_of(tournament, session.get(User, author_id))


def enter(
    session: Session,
    tournament_id: int,
    user: User,
    bot_id: int,
    version_id: int | None = None,
    code: str = "",
    arrived_at: datetime | None = None,
) -> Entry:
    """Enter a bot, or swap the one entered. Without a version, its newest good upload plays."""
    tournament = locked(session, tournament_id)
    entry = _changeable_entry(tournament, user, arrived_at)
    if needs_code(session, tournament, user) and not same_code(code, tournament.join_code):
        raise Forbidden("That is not the join code. Ask the organiser for it.")
    bot = fetch(session, Bot, bot_id)
    version = fetch(session, Version, version_id) if version_id else None
    _require_fit(user, bot, version)
    _require_admitted(tournament, [version] if version else bot.versions)
    if entry is None:
        # Counted, not loaded: at a deadline hundreds wait for this lock.
        count = select(func.count()).where(Entry.tournament_id == tournament.id)
        if session.execute(count).scalar_one() >= MAX_ENTRIES - len(BOTS) - tournament.house_master:
            raise Conflict("This tournament is full.")
        session.add(entry := Entry(tournament=tournament, user_id=user.id, bot=bot))
    else:
        entry.version = version_to_play(entry)
    entry.bot, entry.follows, entry.version = bot, version is None, version or entry.version
    session.flush()
    return entry


def leave(
    session: Session, tournament_id: int, user: User, arrived_at: datetime | None = None
) -> None:
    tournament = locked(session, tournament_id)
    entry = _changeable_entry(tournament, user, arrived_at)
    if entry is None:
        raise Conflict("You have not entered this tournament.")
    session.execute(update(AuditEntry).filter_by(entry_id=entry.id).values(entry_id=None))
    tournament.entries.remove(entry)


def can_play(version: Version) -> bool:
    return version.passed_check and bool(version.size)


def version_to_play(entry: Entry) -> Version | None:
    """As things stand. A rejected upload changes nothing, and nor does a late one."""
    return next(filter(can_play, _uploads_in_time(entry)), entry.version)


def version_to_mark(entry: Entry) -> Version | None:
    """What plays, or else the last upload in time, which has not passed its check."""
    return version_to_play(entry) or next(iter(_arrived_in_time(entry)), None)


def awaits_check(entry: Entry) -> bool:
    """Whether an upload that arrived in time may yet replace `version_to_play`."""
    newer = takewhile(lambda version: not can_play(version), _uploads_in_time(entry))
    return entry.out_in_round is None and any(version.status == "checking" for version in newer)


def obstacle(entry: Entry) -> str | None:
    """Why an entry cannot play."""
    version = version_to_play(entry)
    bot = version.bot if version else entry.bot
    if bot.owner and bot.owner.deleted:
        return "Its author deleted their account."
    if bot.suspended or (bot.owner and bot.owner.suspended):
        return "An admin suspended it or its author."
    if version:
        return None
    newest = version_to_mark(entry)
    barred = newest and why_barred(entry.tournament.languages, newest.language)
    return f"It cannot play: {barred}" if barred else NOTHING_PASSED


def holder_of(session: Session, version: Version) -> Tournament | None:
    """A tournament that needs this version's code: to play it, or for its organiser to mark."""
    entries = select(Entry).join(Tournament).where(Tournament.status != "cancelled")
    owned = session.scalars(entries.where(Entry.user_id == version.bot.owner_id))
    return next((e.tournament for e in owned if version in (e.version, version_to_mark(e))), None)


def _uploads_in_time(entry: Entry) -> list[Version]:
    arrived = _arrived_in_time(entry) if entry.follows else []
    return [each for each in arrived if not why_barred(entry.tournament.languages, each.language)]


def _arrived_in_time(entry: Entry) -> list[Version]:
    """The last to arrive first. Two that came close together can be numbered the other way."""
    deadline = deadline_for(entry.tournament, entry.user_id)
    in_time = (version for version in entry.bot.versions if version.created_at <= deadline)
    return sorted(in_time, key=lambda version: version.created_at, reverse=True)


def _changeable_entry(
    tournament: Tournament, user: User, arrived_at: datetime | None
) -> Entry | None:
    if not is_open_to(tournament, user.id, arrived_at or now()):
        raise Conflict("Entries are closed, and can no longer be changed.")
    entry = entry_of(tournament, user)
    if entry and entry.out_in_round is not None:
        raise Forbidden("The organiser has disqualified your entry.")
    return entry


def _require_fit(user: User, bot: Bot, version: Version | None) -> None:
    if bot.owner_id != user.id:
        raise Forbidden("You can enter only a bot of your own.")
    if bot.suspended or not user.is_active:
        raise Forbidden(f"An admin has suspended {bot.name} or its author.")
    if version is None:
        if not any(can_play(v) or v.status == "checking" for v in bot.versions):
            raise Conflict(f"No upload of {bot.name} has passed its check. Upload one that does.")
    elif version.bot_id != bot.id:
        raise Refused(f"That is not a version of {bot.name}.")
    elif not can_play(version):
        raise Conflict(f"Version {version.number} has not passed its check, or has no code.")


def _require_admitted(tournament: Tournament, versions: list[Version]) -> None:
    hopefuls = (each for each in versions if can_play(each) or each.status == "checking")
    reasons = [why_barred(tournament.languages, version.language) for version in hopefuls]
    if all(reasons):
        raise Conflict(f"That bot cannot be entered: {reasons[0]}")
