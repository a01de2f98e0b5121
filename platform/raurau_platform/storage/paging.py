"""Long lists, a page at a time. No query here counts rows, so a first page never slows down."""

from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from sqlalchemy import Select, SQLColumnExpression, select
from sqlalchemy.orm import Session

PAGE_SIZE = 50
MAX_PAGE = 1_000_000

Item = TypeVar("Item")


@dataclass(frozen=True)
class Page(Generic[Item]):
    items: list[Item]
    number: int
    has_next: bool
    # Of a list that grows at its start: where the next page begins, whatever is added meanwhile.
    next_cursor: int | None = None


def page_of(
    session: Session, query: Select[Item], number: int, size: int = PAGE_SIZE
) -> Page[Item]:
    """Page `number`, counted from 1."""
    items = list(session.scalars(query.limit(size + 1).offset((number - 1) * size)))
    return Page(items[:size], number, len(items) > size)


def newest_first(
    session: Session,
    query: Select[int],
    id: SQLColumnExpression[int],
    number: int,
    cursor: int | None,
    size: int = PAGE_SIZE,
) -> Page[int]:
    """A page of the ids that `query` selects, highest first. A `cursor` overrides `number`."""
    ids = query.order_by(id.desc())
    if cursor is None:
        page = page_of(session, ids, number, size)
    else:
        page = page_of(session, ids.where(id < cursor), 1, size)
    return replace(page, number=number, next_cursor=page.items[-1] if page.has_next else None)


def with_rows(session: Session, table: type[Item], ids: Page[int]) -> Page[Item]:
    id = table.id  # type: ignore[attr-defined]
    rows = session.scalars(select(table).where(id.in_(ids.items)).order_by(id.desc()))
    return Page(list(rows), ids.number, ids.has_next, ids.next_cursor)
