"""Lists of matches, newest first."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from raurau_platform.matches.models import Match, Participant
from raurau_platform.storage.paging import PAGE_SIZE, Page, page_of


def list_matches(
    session: Session,
    page: int = 1,
    *,
    status: str | None = None,
    ladder_id: int | None = None,
    bot_id: int | None = None,
    losses: bool = False,
    size: int = PAGE_SIZE,
) -> Page[Match]:
    """`losses` keeps the matches in which the bot `bot_id` scored less than half."""
    query = select(Match)
    if status:
        query = query.where(Match.status == status)
    if ladder_id:
        query = query.where(Match.ladder_id == ladder_id)
    if bot_id is None:
        return page_of(session, query.order_by(Match.id.desc()), page, size)

    # Driven by the index on the bot's seats. A house bot can have several in one match.
    seats = query.with_only_columns(Participant.match_id).join(Match)
    seats = seats.where(Participant.bot_id == bot_id).distinct()
    if losses:
        seats = seats.where(Participant.score < 0.5)
    ids = page_of(session, seats.order_by(Participant.match_id.desc()), page, size)
    matches = session.scalars(query.where(Match.id.in_(ids.items)).order_by(Match.id.desc()))
    return Page(list(matches), page, ids.has_next)
