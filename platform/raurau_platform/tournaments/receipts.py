"""Tells an author which of their tournaments an upload counts for, and why it misses others."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy.orm import Session

from raurau_platform.bots.models import Version
from raurau_platform.brackets.languages import why_barred
from raurau_platform.core.times import format_utc
from raurau_platform.grading.grades import GradeStatus
from raurau_platform.tournaments import entries
from raurau_platform.tournaments.models import HandInKind, Tournament
from raurau_platform.tournaments.records import record_of
from raurau_platform.tournaments.status import Status

# A receipt also names tournaments that ended this recently, since a late upload can outlast one.
_RECENTLY_ENDED = timedelta(days=1)


@dataclass(frozen=True)
class UploadEligibility:
    """Whether an upload counts for one tournament. `obstacle` says why not, or is empty."""

    tournament: Tournament
    deadline: datetime
    late: bool
    obstacle: str

    @property
    def message(self) -> str:
        if self.obstacle:
            return f"It will not play in {self.tournament.name}: {self.obstacle}"
        return f"It arrived in time for {self.tournament.name}, and plays if it passes its check."


def eligibilities(
    session: Session, version: Version, sent_to: int | None = None
) -> list[UploadEligibility]:
    """An upload's eligibility for each tournament in which its author takes part."""
    owner_id, since = version.bot.owner_id or 0, version.created_at - _RECENTLY_ENDED

    def is_current(tournament: Tournament) -> bool:
        last = max(tournament.ended_at or since, entries.deadline_for(tournament, owner_id))
        return not tournament.has_ended or (tournament.status == "finished" and last > since)

    return [
        _eligibility(session, each, version, owner_id)
        for each in entries.tournaments_of(session, owner_id)
        if each.id == sent_to or (is_current(each) and entries.takes_part(session, each, owner_id))
    ]


def _eligibility(
    session: Session, tournament: Tournament, version: Version, owner_id: int
) -> UploadEligibility:
    record = record_of(session, tournament, owner_id)
    late = not entries.is_open_to(tournament, owner_id, version.created_at)
    author = entries.team_author(session, tournament, owner_id)
    if version.created_at > record.deadline:
        obstacle = f"it arrived after the deadline, which was {format_utc(record.deadline)}."
    elif late:
        obstacle = f"the tournament is {tournament.status} already."
    elif author and entries.is_set_aside(session, tournament, owner_id):
        obstacle = f"you share the entry of {author.name}, who uploads for you all."
    else:
        obstacle = why_barred(tournament.languages, version.language)
        obstacle = obstacle or _why_passed_over(record.status, version)
    return UploadEligibility(tournament, record.deadline, late, obstacle)


def _why_passed_over(status: Status, version: Version) -> str:
    offer = status.offer
    if status.grade == GradeStatus.DISQUALIFIED:
        return "the organiser has disqualified your entry."
    if offer.withdrawal:
        return "you have withdrawn. Enter again on the tournament's page."
    if status.grade == GradeStatus.ABSENT:
        return "the tournament is full."
    is_first = any(each.version is version for each in offer.contenders[:1])
    if is_first or any(each.version is version for each in offer.preferred):
        return ""
    if offer.choice and offer.choice.kind == HandInKind.CHOSEN_VERSION:
        return "you entered one particular version. Swap it on the tournament's page."
    return (
        f"your entry is the bot {offer.bot and offer.bot.name}. Swap it on the tournament's page."
    )
