"""Seasons, quarantine by ladder, and bots that are off a ladder."""

import re

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    # Columns are only added: SQLite cannot rebuild a table to which foreign keys point.
    op.add_column("ladders", sa.Column("season", sa.Integer(), nullable=False, server_default="1"))
    op.add_column("ladders", sa.Column("ended_at", sa.DateTime(), nullable=True))
    op.add_column(
        "ladders", sa.Column("position", sa.Integer(), nullable=False, server_default="0")
    )
    op.execute("UPDATE ladders SET position = id")
    op.create_table(
        "absences",
        sa.Column("bot_id", sa.Integer(), sa.ForeignKey("bots.id"), primary_key=True),
        sa.Column("ladder_name", sa.Text(), primary_key=True),
    )
    quarantines = op.create_table(
        "quarantines",
        sa.Column("version_id", sa.Integer(), sa.ForeignKey("versions.id"), primary_key=True),
        sa.Column("ladder_name", sa.Text(), primary_key=True),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("match_id", sa.Integer(), sa.ForeignKey("matches.id"), nullable=True),
        sa.Column("lifted_after", sa.Integer(), nullable=True),
    )
    op.bulk_insert(quarantines, _quarantines_on_every_ladder(op.get_bind()))


def _quarantines_on_every_ladder(connection: sa.Connection) -> list[dict[str, object]]:
    """A quarantined version stays out of play everywhere, until somebody lifts that."""
    names = connection.scalars(sa.text("SELECT name FROM ladders")).all()
    versions = sa.text("SELECT id, message FROM versions WHERE status = 'quarantined'")
    ladder_of = sa.text(
        "SELECT name FROM ladders JOIN matches ON ladder_id = ladders.id WHERE matches.id = :id"
    )
    rows: list[dict[str, object]] = []
    for version_id, message in connection.execute(versions).all():
        found = re.search(r"log of match (\d+)", message)
        match_id = int(found[1]) if found else None
        ladder = connection.scalar(ladder_of, {"id": match_id}) if match_id else None
        reason = "It was taken off every ladder for its forfeits"
        row = {
            "version_id": version_id,
            "reason": f"{reason}, the last of them on {ladder}." if ladder else f"{reason}.",
            "match_id": match_id if ladder else None,
        }
        rows += [{**row, "ladder_name": name} for name in names]
    return rows
