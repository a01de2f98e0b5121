"""Tournaments get a record of hand-ins, from which each status follows, and stay finished."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    hand_ins = op.create_table(
        "hand_ins",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("tournament_id", sa.Integer(), sa.ForeignKey("tournaments.id"), nullable=False),
        sa.Column("user_id", sa.Integer(), sa.ForeignKey("users.id"), nullable=False, index=True),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("arrived_at", sa.DateTime(), nullable=False),
        sa.Column("version_id", sa.Integer(), sa.ForeignKey("versions.id"), index=True),
        sa.Column("passed", sa.Boolean()),
        sa.Column("message", sa.Text(), nullable=False),
        sa.Column("log", sa.Text(), nullable=False),
    )
    op.create_index("ix_hand_ins_tournament_id_user_id", "hand_ins", ["tournament_id", "user_id"])
    op.add_column("versions", sa.Column("checked_clock", sa.JSON()))
    op.add_column("tournaments", sa.Column("listed_only", sa.Boolean()))
    for column in (
        sa.Column("out_cause", sa.Text()),
        sa.Column("out_note", sa.Text(), nullable=False, server_default=""),
        sa.Column("provisional", sa.Boolean(), nullable=False, server_default=sa.false()),
        sa.Column("secret_seed", sa.Text()),
        sa.Column("erased", sa.Boolean(), nullable=False, server_default=sa.false()),
        sa.Column("last_opponent", sa.Integer()),
    ):
        op.add_column("entries", column)

    op.bulk_insert(hand_ins, [*_refusals(), *_uploads()])
    _check_again_on_own_terms()
    for statement in _UPDATES:
        op.execute(statement)
    for table, name in (("entries", "follows"), ("invitations", "refusal"), ("acts", "obstacle")):
        op.drop_column(table, name)


_LAST_RULING = """FROM acts WHERE entry_id = entries.id AND kind IN ('disqualify', 'withdraw')
    ORDER BY id DESC LIMIT 1"""
_UPDATES = (
    f"""UPDATE entries SET out_note = coalesce((SELECT note {_LAST_RULING}), ''), out_cause =
        (SELECT CASE kind WHEN 'disqualify' THEN 'disqualified' ELSE obstacle END {_LAST_RULING})
        WHERE out_in_round IS NOT NULL""",
    "UPDATE entries SET version_id = NULL WHERE number IS NULL AND out_in_round IS NULL",
    "UPDATE entries SET erased = true WHERE user_id IN (SELECT id FROM users WHERE deleted)",
    """UPDATE tournaments SET listed_only = true
        WHERE status = 'waiting' AND id IN (SELECT tournament_id FROM invitations WHERE NOT removed)
    """,
    # A tournament that a latecomer had reopened is finished again.
    """UPDATE entries SET provisional = true WHERE late AND EXISTS (
        SELECT 1 FROM tournaments t WHERE t.id = entries.tournament_id AND t.status = 'running'
        AND t.ended_at IS NOT NULL AND entries.number > (
            SELECT max(b.second) FROM bookings b JOIN matches m ON m.id = b.match_id
            WHERE b.tournament_id = t.id AND m.created_at <= t.ended_at))""",
    "UPDATE tournaments SET status = 'finished' WHERE status = 'running' AND ended_at IS NOT NULL",
)


def _rows(query: str, **types: Any) -> list[Any]:
    return list(op.get_bind().execute(sa.text(query).columns(**types)))


def _hand_in(row: Any, kind: str, arrived_at: datetime, **more: Any) -> dict[str, Any]:
    ids = {"tournament_id": row.tournament_id, "user_id": row.user_id, "version_id": None}
    return {**ids, "kind": kind, "arrived_at": arrived_at, "log": "", **more}


def _refusals() -> Iterator[dict[str, Any]]:
    """Their time was not kept, so they go before everything else."""
    query = """SELECT tournament_id, user_id, refusal, t.created_at
        FROM invitations JOIN tournaments t ON t.id = tournament_id
        WHERE refusal IS NOT NULL AND user_id IS NOT NULL"""
    for row in _rows(query, created_at=sa.DateTime):
        yield _hand_in(row, "upload", row.created_at, passed=False, message=row.refusal)


def _uploads() -> Iterator[dict[str, Any]]:
    """An entry's own version, and the bot's uploads if it follows them or has none that plays."""
    query = """SELECT e.tournament_id, e.user_id, e.follows, e.version_id AS own_id, e.bot_id,
            t.created_at AS opened_at, t.languages, v.id, v.bot_id AS its_bot_id, v.created_at,
            v.status, v.passed_check, v.size, v.language, v.message
        FROM entries e JOIN tournaments t ON t.id = e.tournament_id
        JOIN versions v ON v.id = e.version_id
            OR (v.bot_id = e.bot_id AND (e.follows OR e.version_id IS NULL))
        WHERE e.user_id IS NOT NULL AND (t.ended_at IS NULL OR v.created_at <= t.ended_at
            OR e.follows OR v.id = e.version_id)
        ORDER BY e.id, CASE WHEN v.bot_id = e.bot_id THEN 1 ELSE 0 END, v.created_at"""
    for row in _rows(query, opened_at=sa.DateTime, created_at=sa.DateTime):
        is_followed = row.its_bot_id == row.bot_id and (row.follows or row.own_id is None)
        kind = "chosen_bot" if is_followed else "chosen_version"
        arrived_at = max(row.created_at, row.opened_at) if is_followed else row.opened_at
        passed, message = _verdict(row)
        yield _hand_in(row, kind, arrived_at, version_id=row.id, passed=passed, message=message)


def _verdict(row: Any) -> tuple[bool | None, str]:
    if row.languages == "python" and row.language != "Python":
        return False, "It cannot play: this tournament takes only bots in Python."
    if row.languages == "with-source" and row.language == "WebAssembly":
        return False, "It cannot play: this tournament asks for a module's source."
    if row.status == "checking":
        return None, ""
    if not row.passed_check:
        return False, row.message
    return (True, "") if row.size else (False, "Its owner deleted its code.")


def _check_again_on_own_terms() -> None:
    """Verdicts so far are on the terms of the ladder duel, which a tournament's may differ from."""
    query = "SELECT rules, clock FROM ladders WHERE name = 'duel' AND ended_at IS NULL"
    duel = [tuple(row) for row in _rows(query, rules=sa.JSON, clock=sa.JSON)]
    query = "SELECT id, rules, clock FROM tournaments WHERE status = 'waiting'"
    for id, *terms in _rows(query, rules=sa.JSON, clock=sa.JSON):
        if tuple(terms) in duel:
            continue
        op.execute(f"""UPDATE hand_ins SET passed = NULL, message = '' WHERE tournament_id = {id}
            AND message NOT LIKE 'It cannot play: %'
            AND version_id IN (SELECT id FROM versions WHERE size > 0)""")
        op.execute(f"""INSERT INTO jobs
            (kind, lane, priority, version_id, trusted, run_after, tries, outages)
            SELECT 'check', 'check', 0, version_id, false, t.created_at, 0, 0
            FROM hand_ins JOIN tournaments t ON t.id = tournament_id
            WHERE tournament_id = {id} AND passed IS NULL""")
