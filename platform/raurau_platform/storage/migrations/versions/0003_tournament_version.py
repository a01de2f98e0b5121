"""Tournaments that exist already keep version 1 of the archive and of the rule for luck."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    column = sa.Column("version", sa.Integer(), nullable=False, server_default="1")
    op.add_column("tournaments", column)
