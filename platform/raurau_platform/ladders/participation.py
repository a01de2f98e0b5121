"""Who plays on which ladder: every active version, unless it is quarantined or off that ladder."""

from dataclasses import dataclass

from sqlalchemy import ColumnElement, delete, select
from sqlalchemy.orm import Session, aliased

from raurau_platform.bots.models import Bot, Version
from raurau_platform.ladders.models import Absence, Ladder, Quarantine
from raurau_platform.matches.models import Match, Participant
from raurau_platform.matches.queueing import drop_queued_ladder_matches


@dataclass(frozen=True)
class Participation:
    """How one version stands with one ladder."""

    ladder: Ladder
    left: bool
    quarantine: Quarantine | None


def plays_on(ladder: Ladder) -> ColumnElement[bool]:
    """The SQL condition that a `Version` plays on this ladder."""
    return (Version.status == "active") & _is_let_on(ladder, Version)


def bot_plays_on(ladder: Ladder) -> ColumnElement[bool]:
    """The SQL condition that some version of a `Version`'s bot plays on this ladder."""
    sibling = aliased(Version)
    # Adding "" keeps the query planner on the bot's versions, and off the index of statuses.
    is_active = sibling.status.concat("") == "active"
    playing = select(sibling.id).where(sibling.bot_id == Version.bot_id, is_active)
    # With EXISTS, PostgreSQL would expect hardly any row to pass, and sort a whole leaderboard.
    return playing.where(_is_let_on(ladder, sibling)).limit(1).scalar_subquery().is_not(None)


def may_hold_a_line(ladder: Ladder) -> ColumnElement[bool]:
    """The SQL condition that a `Version` may stand for its bot on the leaderboard."""
    return bot_plays_on(ladder) & _is_let_on(ladder, Version)


def _is_let_on(ladder: Ladder, version: type[Version]) -> ColumnElement[bool]:
    quarantined = select(Quarantine.version_id).filter_by(
        ladder_name=ladder.name, lifted_after=None
    )
    absent = select(Absence.bot_id).filter_by(ladder_name=ladder.name)
    return version.id.not_in(quarantined) & version.bot_id.not_in(absent)


def participations(session: Session, version: Version) -> list[Participation]:
    left = ladders_left(session, version.bot)
    held = {row.ladder_name: row for row in quarantines_of(session, version)}
    ladders = session.scalars(Ladder.open_seasons())
    return [Participation(each, each.name in left, held.get(each.name)) for each in ladders]


def quarantines_of(session: Session, version: Version) -> list[Quarantine]:
    """A version's quarantines that are in force."""
    query = select(Quarantine).filter_by(version_id=version.id, lifted_after=None)
    return list(session.scalars(query.order_by(Quarantine.ladder_name)))


def ladders_left(session: Session, bot: Bot) -> list[str]:
    query = select(Absence.ladder_name).filter_by(bot_id=bot.id)
    return list(session.scalars(query.order_by(Absence.ladder_name)))


def leave_ladder(session: Session, ladder: Ladder, bot: Bot) -> None:
    """Take a bot off a ladder. Its results stay. The caller has locked the bot."""
    session.merge(Absence(bot_id=bot.id, ladder_name=ladder.name))
    own = (Match.ladder_id == ladder.id) & (Participant.bot_id == bot.id)
    drop_queued_ladder_matches(session, own)


def join_ladder(session: Session, ladder: Ladder, bot: Bot) -> None:
    session.execute(delete(Absence).filter_by(bot_id=bot.id, ladder_name=ladder.name))


def extend_quarantines(session: Session, ladder: Ladder) -> None:
    """Quarantine on a new ladder the versions that are quarantined on all the others."""
    reason = "It was quarantined on every ladder when this one was added."
    for id in session.scalars(select(Version.id).filter_by(status="quarantined")).all():
        session.add(Quarantine(version_id=id, ladder_name=ladder.name, reason=reason))
