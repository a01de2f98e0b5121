"""A version's language, and those that a tournament takes. Before this, all was Python."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    column = sa.Column("language", sa.Text(), nullable=False, server_default="Python")
    op.add_column("versions", column)
    column = sa.Column("languages", sa.Text(), nullable=False, server_default="python")
    op.add_column("tournaments", column)
