"""The arena keeps when its site was last up, so that downtime can move a deadline."""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    op.create_table(
        "site_uptime",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("up_until", sa.DateTime(), nullable=False),
    )
