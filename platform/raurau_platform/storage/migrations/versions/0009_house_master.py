"""A tournament can have house:master play. Those that exist already do not."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column(
        "tournaments",
        sa.Column("house_master", sa.Boolean(), nullable=False, server_default=sa.false()),
    )
