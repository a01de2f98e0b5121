"""Writes the record of what authors hand in, and keeps each entry in step with it."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from raurau_platform.accounts.models import User
from raurau_platform.bots.models import Bot, Version
from raurau_platform.bots.ownership import lock_bots_of
from raurau_platform.brackets.languages import why_barred
from raurau_platform.core.errors import Conflict, Forbidden, Refused
from raurau_platform.grading.grades import GradeStatus
from raurau_platform.storage.columns import now
from raurau_platform.storage.database import fetch
from raurau_platform.tournaments import entries
from raurau_platform.tournaments.checks import known_verdict, queue_check, settle
from raurau_platform.tournaments.entries import entry_of, is_open_to, lock_tournament
from raurau_platform.tournaments.models import (
    AuditEntry,
    Entry,
    HandIn,
    HandInKind,
    OutCause,
    Tournament,
)
from raurau_platform.tournaments.records import record_of

_LONGEST_REFUSAL = 500
# Each may need a check of its own.
_MOST_EARLIER_UPLOADS = 10


class Destination(NamedTuple):
    """The tournament that an upload is sent to, and its join code."""

    tournament_id: int
    code: str = ""


def hand_in_upload(session: Session, version: Version, to: Destination | None = None) -> None:
    """Hand a new upload in to its author's tournaments, in the transaction that stores it."""
    owner, arrived_at = version.bot.owner, version.created_at
    assert owner, "house bots are not uploaded"
    for tournament in _lock_tournaments(session, owner, arrived_at, to):
        is_sent_here = to is not None and to.tournament_id == tournament.id
        if to and is_sent_here and not entries.takes_part(session, tournament, owner.id):
            entries.require_may_enter(session, tournament, owner, to.code, arrived_at)
            if reason := why_barred(tournament.languages, version.language):
                raise Conflict(f"That bot cannot be entered: {reason}")
        if not _takes_hand_ins(tournament, owner, arrived_at):
            continue
        if is_sent_here or _counts_unasked(session, tournament, owner, version.bot, to):
            kind = HandInKind.ENTRY_UPLOAD if is_sent_here else HandInKind.UPLOAD
            _add(session, tournament, version, kind, arrived_at)
            sync_entry(session, tournament, owner.id, arrived_at)


def hand_in_refusal(
    session: Session, user: User, arrived_at: datetime, reason: str, to: Destination | None = None
) -> list[Tournament]:
    """Record that an upload was refused, so that the grades show who tried. Returns where."""
    noted = []
    for tournament in _lock_tournaments(session, user, arrived_at):
        is_meant = to is None or to.tournament_id == tournament.id
        takes_part = is_meant and entries.takes_part(session, tournament, user.id)
        if takes_part and _takes_hand_ins(tournament, user, arrived_at):
            kind = HandInKind.ENTRY_UPLOAD if to else HandInKind.UPLOAD
            _add_without_code(session, tournament, user, kind, arrived_at, reason)
            noted.append(tournament)
    return noted


def enter(
    session: Session,
    tournament_id: int,
    user: User,
    bot_id: int,
    version_id: int | None = None,
    code: str = "",
    arrived_at: datetime | None = None,
) -> Tournament:
    """Enter a bot, or swap the one entered. Without a version, its newest good upload plays."""
    lock_bots_of(session, user.id)
    tournament, arrived_at = lock_tournament(session, tournament_id), arrived_at or now()
    entries.require_may_enter(session, tournament, user, code, arrived_at)
    bot = fetch(session, Bot, bot_id)
    version = fetch(session, Version, version_id) if version_id else None
    _require_enterable(user, bot, version)
    deadline = entries.deadline_for(tournament, user.id)
    in_time = [each for each in ([version] if version else bot.versions) if each.size]
    in_time = [each for each in in_time if each.created_at <= deadline]
    kind = HandInKind.CHOSEN_VERSION if version else HandInKind.CHOSEN_BOT
    added = _add_stored(session, tournament, in_time, kind, arrived_at)
    if all(each.passed is False for each in added):
        reason = added[-1].message if added else "It has no code."
        raise Conflict(f"{version.label if version else bot.name} cannot be entered. {reason}")
    sync_entry(session, tournament, user.id, arrived_at)
    return tournament


def leave(
    session: Session, tournament_id: int, user: User, arrived_at: datetime | None = None
) -> None:
    tournament, arrived_at = lock_tournament(session, tournament_id), arrived_at or now()
    entries.require_open(tournament, user, arrived_at)
    if entry_of(tournament, user.id) is None:
        raise Conflict("You have not entered this tournament.")
    _add_without_code(session, tournament, user, HandInKind.WITHDRAWAL, arrived_at)
    sync_entry(session, tournament, user.id, arrived_at)


def collect_uploads(session: Session, tournament: Tournament, user_id: int | None) -> None:
    """For a listed student with no working bot, hand in the uploads that are not on record.

    Those came before their link was used, or after the end and before they were let in late.
    """
    record = record_of(session, tournament, user_id)
    status = record.status
    if user_id is None or status.offer.contenders or status.grade == GradeStatus.DISQUALIFIED:
        return
    known = {each.version_id for each in record.hand_ins}
    own = select(Version).join(Bot).where(Bot.owner_id == user_id, Version.size > 0)
    in_time = own.where(Version.created_at.between(tournament.created_at, record.deadline))
    missing = [each for each in session.scalars(in_time) if each.id not in known]
    _add_stored(session, tournament, missing, HandInKind.UPLOAD, tournament.created_at)


def sync_entry(
    session: Session, tournament: Tournament, user_id: int | None, moment: datetime
) -> None:
    """Add, change or remove an account's entry to fit its record, if it may change at `moment`."""
    if not user_id or not (
        tournament.status == "waiting" or is_open_to(tournament, user_id, moment)
    ):
        return
    record = record_of(session, tournament, user_id)
    entry, bot = record.entry, record.status.offer.bot
    if (entry and entry.out_cause == OutCause.DISQUALIFIED) or (bot and _is_deleted(bot)):
        return
    if bot is None or entries.is_set_aside(session, tournament, user_id):
        if entry:
            session.execute(update(AuditEntry).filter_by(entry_id=entry.id).values(entry_id=None))
            session.delete(entry)
    elif entry:
        entry.bot, entry.version = bot, None
        entry.out_in_round, entry.out_cause, entry.out_note = None, None, ""
    elif not entries.is_full(session, tournament):
        session.add(Entry(tournament_id=tournament.id, user_id=user_id, bot=bot))
    session.flush()
    session.expire(tournament, ["entries"])


def sync_late_authors(session: Session, tournament: Tournament, after: datetime) -> None:
    """Once a deadline has moved on from `after`, count what arrived in between."""
    late = select(HandIn.user_id).filter_by(tournament_id=tournament.id)
    for user_id in sorted(set(session.scalars(late.where(HandIn.arrived_at > after)))):
        sync_entry(session, tournament, user_id, now())


def _lock_tournaments(
    session: Session, user: User, arrived_at: datetime, to: Destination | None = None
) -> Iterator[Tournament]:
    theirs = entries.tournaments_of(session, user.id)
    ids = {each.id for each in theirs if _takes_hand_ins(each, user, arrived_at)}
    for tournament_id in sorted(ids | ({to.tournament_id} if to else set())):
        yield lock_tournament(session, tournament_id)


def _takes_hand_ins(tournament: Tournament, user: User, arrived_at: datetime) -> bool:
    """Whether this user's hand-ins are recorded. Late ones are, until the tournament ends."""
    if tournament.has_ended and not is_open_to(tournament, user.id, arrived_at):
        return False
    entry = entry_of(tournament, user.id)
    return not (entry and (entry.number or entry.out_cause == OutCause.DISQUALIFIED))


def _counts_unasked(
    session: Session, tournament: Tournament, owner: User, bot: Bot, elsewhere: Destination | None
) -> bool:
    """Whether an upload that was not sent to this tournament is handed in to it all the same."""
    entry = entry_of(tournament, owner.id)
    if entry and entry.bot is bot:
        return True
    # What was sent to another course does not push out the bot that is entered in this one.
    return not (elsewhere and entry) and entries.is_listed(session, tournament, owner.id)


def _add(
    session: Session, tournament: Tournament, version: Version, kind: str, arrived_at: datetime
) -> HandIn:
    hand_in = HandIn(tournament_id=tournament.id, user_id=version.bot.owner_id, version=version)
    hand_in.kind, hand_in.arrived_at = kind, arrived_at
    if verdict := known_verdict(session, tournament, version):
        settle(hand_in, verdict)
    session.add(hand_in)
    session.flush()
    return hand_in


def _add_stored(
    session: Session,
    tournament: Tournament,
    versions: Iterable[Version],
    kind: str,
    not_before: datetime,
) -> list[HandIn]:
    """Hand in earlier uploads, oldest first: the newest known to work, and all after it."""
    wanted = []
    for version in sorted(versions, key=lambda each: each.created_at, reverse=True):
        wanted.append(version)
        verdict = known_verdict(session, tournament, version)
        if (verdict and verdict.ok) or len(wanted) == _MOST_EARLIER_UPLOADS:
            break
    added = [
        _add(session, tournament, version, kind, max(version.created_at, not_before))
        for version in reversed(wanted)
    ]
    for hand_in in added:
        if hand_in.passed is None:
            queue_check(session, hand_in)
    return added


def _add_without_code(
    session: Session,
    tournament: Tournament,
    user: User,
    kind: str,
    arrived_at: datetime,
    message: str = "",
) -> None:
    hand_in = HandIn(tournament_id=tournament.id, user_id=user.id, kind=kind, passed=False)
    hand_in.arrived_at, hand_in.message = arrived_at, message[:_LONGEST_REFUSAL]
    session.add(hand_in)


def _is_deleted(bot: Bot) -> bool:
    return bool(bot.owner and bot.owner.deleted)


def _require_enterable(user: User, bot: Bot, version: Version | None) -> None:
    if bot.owner_id != user.id:
        raise Forbidden("You can enter only a bot of your own.")
    if bot.suspended or not user.is_active:
        raise Forbidden(f"An admin has suspended {bot.name} or its author.")
    if version and version.bot_id != bot.id:
        raise Refused(f"That is not a version of {bot.name}.")
