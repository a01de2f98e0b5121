"""A job names its kind, and the register of the site's processes gets a plain name."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column("jobs", sa.Column("kind", sa.Text(), nullable=False, server_default="check"))
    op.execute("UPDATE jobs SET kind = 'match' WHERE match_id IS NOT NULL")
    op.execute("UPDATE jobs SET kind = 'similarity' WHERE similarity_id IS NOT NULL")

    op.drop_table("intakes")  # it lists only running processes, which an upgrade has stopped
    op.create_table(
        "web_processes",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("done_before", sa.DateTime(), nullable=False),
        sa.Column("missed", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_web_processes")),
    )
