"""A version's language. All before this were in Python."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    column = sa.Column("language", sa.Text(), nullable=False, server_default="Python")
    op.add_column("versions", column)
