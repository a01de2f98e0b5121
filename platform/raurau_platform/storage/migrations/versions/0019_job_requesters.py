"""A job of the match lane names who waits for it."""

import sqlalchemy as sa
from alembic import op

revision = "0019"
down_revision = "0018"


def upgrade() -> None:
    op.add_column("jobs", sa.Column("requester", sa.Text(), nullable=True))
    op.execute("""
        UPDATE jobs SET requester = coalesce(
            'similarity:' || similarity_id,
            (SELECT 'user:' || challenger_id FROM matches WHERE id = jobs.match_id),
            (SELECT 'tournament:' || tournament_id FROM bookings WHERE match_id = jobs.match_id)
        )
    """)
    op.execute("UPDATE jobs SET priority = 0 WHERE requester IS NOT NULL")
