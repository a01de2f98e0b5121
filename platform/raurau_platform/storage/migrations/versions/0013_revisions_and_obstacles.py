"""Tournaments get a revision counter, and a withdrawal records its cause as a code."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"

# The notes that earlier releases wrote, as patterns for LIKE.
_NOTES = {
    "author_deleted": "Its author deleted their account.",
    "suspended": "An admin suspended it or its author.",
    "language": "It cannot play: %",
    "nothing_passed": "No upload has passed its check.",
}


def upgrade() -> None:
    op.create_table(
        "revision_shards",
        sa.Column("tournament_id", sa.Integer(), nullable=False),
        sa.Column("shard", sa.Integer(), nullable=False),
        sa.Column("total", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["tournament_id"], ["tournaments.id"], name=op.f("fk_revision_shards_tournament_id")
        ),
        sa.PrimaryKeyConstraint("tournament_id", "shard", name=op.f("pk_revision_shards")),
    )
    op.add_column("acts", sa.Column("obstacle", sa.Text(), nullable=True))
    fill = sa.text("UPDATE acts SET obstacle = :code WHERE kind = 'withdraw' AND note LIKE :note")
    for code, note in _NOTES.items():
        op.execute(fill.bindparams(code=code, note=note))
