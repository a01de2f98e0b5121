"""The site's processes say up to when they have dealt with every request."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "intakes",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("cleared_until", sa.DateTime(), nullable=False),
        sa.Column("missed", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_intakes")),
    )
