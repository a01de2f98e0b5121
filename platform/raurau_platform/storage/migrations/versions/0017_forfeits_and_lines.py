"""Forfeits are kept apart in the ratings, standings store their verdicts, and a version knows when
it last became active. Open seasons are marked, and `services.setup` then fits them anew.
"""

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"

# What the leaderboard worked out as it was shown, so that ended seasons read as they did.
_LEADS = """
UPDATE standings SET leads = EXISTS (
    SELECT 1 FROM standings AS below
    WHERE below.ladder_id = standings.ladder_id AND below.rank = standings.rank + 1 AND (
        standings.worst_rank = standings.rank
        OR below.best_rank = below.rank
        OR standings.low > below.high
        OR standings.elo - below.elo > standings.field_error + below.field_error
    )
) WHERE rank > 0
"""
_FORFEIT_RATES = """
UPDATE standings SET forfeit_rate = COALESCE((
    SELECT 1.0 * SUM(forfeits) * COUNT(DISTINCT match_id) / COUNT(*) / standings.games
    FROM participants JOIN matches ON matches.id = match_id
    WHERE version_id = standings.version_id AND ladder_id + 0 = standings.ladder_id
        AND status = 'finished'
), 0) WHERE games > 0
"""
# A version was active when its last ladder match was queued, or else after its upload.
_ONCE_ACTIVE = """
UPDATE versions SET active_since = COALESCE((
    SELECT MAX(matches.created_at) FROM participants JOIN matches ON matches.id = match_id
    WHERE version_id = versions.id AND kind = 'ladder'
), created_at) WHERE passed_check
"""
_LAST_ACTIVE = """
UPDATE versions SET active_since = :now WHERE status = 'active' OR (
    passed_check AND stopped_by <> '' AND message NOT LIKE 'It %' AND message NOT LIKE 'Replaced %'
    AND bot_id NOT IN (SELECT bot_id FROM versions WHERE status = 'active')
)
"""


def upgrade() -> None:
    _add("pairs", "a_forfeits", sa.Integer(), "0")
    _add("pairs", "b_forfeits", sa.Integer(), "0")
    op.create_table(
        "forfeit_totals",
        sa.Column("ladder_id", sa.Integer(), sa.ForeignKey("ladders.id"), primary_key=True),
        sa.Column("version_id", sa.Integer(), sa.ForeignKey("versions.id"), primary_key=True),
        sa.Column("matches", sa.Integer(), nullable=False),
        sa.Column("total", sa.Double(), nullable=False),
        sa.Column("squares", sa.Double(), nullable=False),
    )
    _add("ladders", "needs_rebuild", sa.Boolean(), sa.false())
    op.execute("UPDATE ladders SET needs_rebuild = (ended_at IS NULL)")

    _add("standings", "rated", sa.Boolean(), sa.true())
    _add("standings", "placed", sa.Boolean(), sa.true())
    _add("standings", "leads", sa.Boolean(), sa.false())
    _add("standings", "forfeit_rate", sa.Double(), "0")
    op.execute(_LEADS)
    op.execute(_FORFEIT_RATES)

    op.add_column("versions", sa.Column("active_since", sa.DateTime(), nullable=True))
    op.execute(_ONCE_ACTIVE)
    now = sa.bindparam("now", datetime.now(UTC).replace(tzinfo=None), sa.DateTime())
    op.execute(sa.text(_LAST_ACTIVE).bindparams(now))


def _add(table: str, name: str, kind: Any, default: Any) -> None:
    op.add_column(table, sa.Column(name, kind, nullable=False, server_default=default))
