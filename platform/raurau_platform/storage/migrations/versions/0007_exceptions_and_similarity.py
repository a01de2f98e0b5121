"""A student's own deadline, shared and late entries, undoable removals, and similarity reports."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_table(
        "similarities",
        sa.Column("id", sa.Integer(), sa.ForeignKey("tournaments.id"), primary_key=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("versions", sa.JSON(), nullable=False),
        sa.Column("choices", sa.JSON(), nullable=False),
        sa.Column("percent_done", sa.Integer(), nullable=False),
        sa.Column("report", sa.JSON(), nullable=False),
        sa.Column("failure", sa.Text(), nullable=False),
    )
    op.add_column("entries", _flag("late"))
    # SQLite rebuilds these tables, which it can only do while no foreign key points to them.
    with op.batch_alter_table("invitations", table_kwargs={"sqlite_autoincrement": True}) as table:
        table.add_column(sa.Column("author_id", sa.Integer(), nullable=True))
        table.add_column(sa.Column("until", sa.DateTime(), nullable=True))
        table.add_column(_flag("removed"))
        table.create_foreign_key("fk_invitations_author_id", "users", ["author_id"], ["id"])
    with op.batch_alter_table("acts") as table:
        table.add_column(sa.Column("invitation_id", sa.Integer(), nullable=True))
        table.create_foreign_key("fk_acts_invitation_id", "invitations", ["invitation_id"], ["id"])
    with op.batch_alter_table("jobs") as table:
        table.add_column(sa.Column("similarity_id", sa.Integer(), nullable=True))
        table.create_foreign_key(
            "fk_jobs_similarity_id", "similarities", ["similarity_id"], ["id"], ondelete="CASCADE"
        )


def _flag(name: str) -> sa.Column[bool]:
    return sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false())
