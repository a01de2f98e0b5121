"""Lists of matches, newest first."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from raurau_platform.matches.models import Match, Participant
from raurau_platform.storage.paging import PAGE_SIZE, Page, newest_first, with_rows


def list_matches(
    session: Session,
    page: int = 1,
    *,
    cursor: int | None = None,
    status: str | None = None,
    ladder_id: int | None = None,
    bot_id: int | None = None,
    losses: bool = False,
    size: int = PAGE_SIZE,
) -> Page[Match]:
    """`losses` keeps the matches in which the bot `bot_id` scored less than half."""
    query = select(Match.id)
    if status:
        query = query.where(Match.status == status)
    if ladder_id:
        query = query.where(Match.ladder_id == ladder_id)
    id = Match.id
    if bot_id is not None:
        # Driven by the index on the bot's seats. A house bot can have several in one match.
        id = Participant.match_id
        query = query.with_only_columns(id).join(Match)
        query = query.where(Participant.bot_id == bot_id).distinct()
        if losses:
            query = query.where(Participant.score < 0.5)
    return with_rows(session, Match, newest_first(session, query, id, page, cursor, size))
