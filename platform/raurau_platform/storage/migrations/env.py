"""Alembic runs this, with the connection that `schema.alembic_config` gave it."""

from typing import Literal

from alembic import context
from sqlalchemy import TypeDecorator

from raurau_platform.storage.columns import Base


def plain_type(kind: str, item: object, autogenerate: object) -> str | Literal[False]:
    """A migration names only SQLAlchemy's own types, so it outlives changes to ours."""
    return f"sa.{item.impl!r}" if kind == "type" and isinstance(item, TypeDecorator) else False


context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=Base.metadata,
    render_as_batch=True,
    render_item=plain_type,
)
context.run_migrations()
