"""Taking a version that keeps forfeiting off a ladder, and letting it back on."""

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from raurau_platform.accounts.models import User
from raurau_platform.bots.models import Version
from raurau_platform.bots.ownership import lock_bots_of
from raurau_platform.core.errors import Forbidden
from raurau_platform.ladders.models import Ladder, Quarantine
from raurau_platform.ladders.participation import participations
from raurau_platform.matches.models import Match, Participant
from raurau_platform.matches.queueing import drop_queued_ladder_matches
from raurau_platform.services import lifecycle
from raurau_platform.services.admin_log import mention, record_action

# A version is quarantined on a ladder when it forfeits over this share of the games in each of
# this many matches running there.
QUARANTINE_SHARE = 0.25
QUARANTINE_MATCHES = 3


def quarantine_if_broken(session: Session, ladder: Ladder, seat: Participant) -> None:
    """Quarantine this seat's version if the match just stored was its third bad one running."""
    version = seat.version
    if version.bot.is_house or not _is_bad(seat):
        return
    lock_bots_of(session, version.bot.owner_id)
    earlier = session.get(Quarantine, (version.id, ladder.name))
    if version.status != "active" or (earlier and earlier.lifted_after is None):
        return
    latest = _latest_seats(session, ladder, version, (earlier and earlier.lifted_after) or 0)
    if len(latest) == QUARANTINE_MATCHES and all(map(_is_bad, latest)):
        _quarantine(session, ladder, version, latest)


def lift_quarantine(session: Session, user: User, ladder: Ladder, version: Version) -> None:
    """Lift a quarantine, if there is one. Only matches queued from now on count towards another."""
    if not version.bot.is_open_to(user):
        raise Forbidden("Only its owner or an admin can lift a quarantine.")
    lock_bots_of(session, version.bot.owner_id)
    quarantine = session.get(Quarantine, (version.id, ladder.name))
    if quarantine and quarantine.lifted_after is None:
        quarantine.lifted_after = session.scalar(select(func.max(Match.id))) or 0
    elif version.status != "quarantined":
        return
    if version.status == "quarantined":
        lifecycle.release(session, version, f"Its quarantine on {ladder.name} was lifted.")
    if user.id != version.bot.owner_id:
        subject = f"{mention(version.bot)} v{version.number}"
        record_action(session, user, f"Lifted the quarantine of {subject} on {ladder.name}.")


def _is_bad(seat: Participant) -> bool:
    return seat.forfeits > QUARANTINE_SHARE * seat.match.games


def _latest_seats(
    session: Session, ladder: Ladder, version: Version, after: int
) -> list[Participant]:
    # Adding 0 keeps the planner on the version's seats, and off all the ladder's matches.
    rated = select(Participant).join(Match).where(Match.ladder_id + 0 == ladder.id)
    own = rated.where(Participant.version_id == version.id, Participant.match_id > after)
    latest = own.where(Match.status == "finished").order_by(Participant.match_id.desc())
    return list(session.scalars(latest.limit(QUARANTINE_MATCHES)))


def _quarantine(session: Session, ladder: Ladder, version: Version, bad: list[Participant]) -> None:
    match_id = bad[0].match_id
    reason = (
        f"It forfeited {sum(p.forfeits for p in bad)} of {sum(p.match.games for p in bad)} "
        f"games in its last {len(bad)} matches on {ladder.name}."
    )
    row = session.merge(Quarantine(version_id=version.id, ladder_name=ladder.name))
    row.reason, row.match_id, row.lifted_after = reason, match_id, None
    own = (Match.ladder_id == ladder.id) & (Participant.version_id == version.id)
    drop_queued_ladder_matches(session, own)
    if all(each.quarantine for each in participations(session, version)):
        why = (
            f"It is quarantined on every ladder. {reason} Its log of match {match_id} shows why. "
            "Upload a mended version, or lift a quarantine."
        )
        lifecycle.quarantine(session, version, why)
