"""Sessions on the server, forms that act once, who stopped a version, and the scheduler's pulse."""

from datetime import UTC, datetime, timedelta
from hashlib import sha256

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

_SUSPENDED = """status = 'retired' AND message IN (
    'An admin suspended this bot.',
    'Its owner''s account was suspended.',
    'It passed its check, but is suspended.'
)"""


def upgrade() -> None:
    _add_sessions()
    op.create_table(
        "submissions",
        sa.Column("hash", sa.Text(), primary_key=True),
        sa.Column("browser", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.Column("outcome", sa.JSON(), nullable=False),
    )
    op.add_column("arena", sa.Column("scheduler_alive_until", sa.DateTime(), nullable=True))
    op.add_column("versions", sa.Column("stopped_by", sa.Text(), nullable=False, server_default=""))
    op.execute(
        f"""UPDATE versions SET stopped_by = 'suspension' WHERE {_SUSPENDED} AND bot_id IN (
            SELECT bots.id FROM bots JOIN users ON users.id = owner_id
            WHERE bots.suspended OR users.suspended
        )"""
    )
    op.execute(
        "UPDATE versions SET message = 'Its suspension is lifted, so its owner can go back to it.' "
        f"WHERE {_SUSPENDED} AND stopped_by = ''"
    )


def _add_sessions() -> None:
    """Earlier cookies hold the user's session key, so it becomes the secret of one session."""
    sessions = op.create_table(
        "sessions",
        sa.Column("hash", sa.Text(), primary_key=True),
        sa.Column("session_key", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=False, index=True),
    )
    active = sa.text("SELECT session_key FROM users WHERE NOT suspended AND NOT deleted")
    expires_at = datetime.now(UTC).replace(tzinfo=None) + timedelta(days=30)
    rows = [
        {"hash": sha256(key.encode()).hexdigest(), "session_key": key, "expires_at": expires_at}
        for key in op.get_bind().scalars(active)
    ]
    op.bulk_insert(sessions, rows)
