"""The version of Python that a slot's bots run on."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("slots", sa.Column("python", sa.Text(), nullable=False, server_default=""))
