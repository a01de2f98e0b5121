"""Long lists, a page at a time. No query here counts rows, so a first page never slows down."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from sqlalchemy import Select
from sqlalchemy.orm import Session

PAGE_SIZE = 50
MAX_PAGE = 1_000_000

Item = TypeVar("Item")


@dataclass(frozen=True)
class Page(Generic[Item]):
    items: list[Item]
    number: int
    has_next: bool


def page_of(
    session: Session, query: Select[Item], number: int, size: int = PAGE_SIZE
) -> Page[Item]:
    """Page `number`, counted from 1."""
    items = list(session.scalars(query.limit(size + 1).offset((number - 1) * size)))
    return Page(items[:size], number, len(items) > size)
