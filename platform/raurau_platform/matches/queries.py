"""Lists of matches, newest first."""

from sqlalchemy import Select, exists, select
from sqlalchemy.orm import Session, aliased

from raurau_platform.bots.models import Version
from raurau_platform.core.errors import Refused
from raurau_platform.matches.models import Match, Participant, Recording
from raurau_platform.storage.paging import PAGE_SIZE, Page, newest_first, with_rows


def list_matches(
    session: Session,
    page: int = 1,
    *,
    cursor: int | None = None,
    status: str | None = None,
    ladder_id: int | None = None,
    bot_id: int | None = None,
    version: int | None = None,
    opponent_id: int | None = None,
    losses: bool = False,
    has_replay: bool | None = None,
    size: int = PAGE_SIZE,
) -> Page[Match]:
    """A page of the matches that pass these filters.

    `version` is a version number of the bot `bot_id`. `losses` keeps the matches in which that bot
    scored less than half.
    """
    query = select(Match.id)
    if status:
        query = query.where(Match.status == status)
    if ladder_id:
        query = query.where(Match.ladder_id == ladder_id)
    if has_replay is not None:
        recorded = exists().where(Recording.match_id == Match.id)
        query = query.where(recorded if has_replay else ~recorded)
    if bot_id is None:
        if version is not None:
            raise Refused("A version is one of a bot's: name the bot too.")
        bot_id, opponent_id, losses = opponent_id, None, False
    id = Match.id
    if bot_id is not None:
        # Driven by the index on the bot's seats. A house bot can have several in one match.
        id = Participant.match_id
        query = query.with_only_columns(id).join(Match).distinct()
        query = _with_seat(query, bot_id, version, opponent_id)
        if losses:
            query = query.where(Participant.score < 0.5)
    return with_rows(session, Match, newest_first(session, query, id, page, cursor, size))


def _with_seat(
    query: Select[int], bot_id: int, version: int | None, opponent_id: int | None
) -> Select[int]:
    if version is None:
        query = query.where(Participant.bot_id == bot_id)
    else:
        version_id = select(Version.id).filter_by(bot_id=bot_id, number=version)
        query = query.where(Participant.version_id == version_id.scalar_subquery())
    if opponent_id is None:
        return query
    other = aliased(Participant)
    beside = other.match_id == Participant.match_id, other.id != Participant.id
    return query.where(exists().where(*beside, other.bot_id == opponent_id))
