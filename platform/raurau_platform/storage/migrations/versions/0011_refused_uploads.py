"""A class list keeps why a student's upload was refused. Earlier refusals are not known."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("invitations", sa.Column("refusal", sa.Text(), nullable=True))
