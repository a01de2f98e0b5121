"""A class list keeps each identifier in its own column.

The headings of stored lists are not known, so their details are sorted by shape. The details
themselves stay as they are.
"""

import re
from collections import Counter

import sqlalchemy as sa
from alembic import op

revision = "0018"
down_revision = "0017"

# A part of the details goes into the first empty column whose pattern it has.
_SHAPES = {
    "platform_id": r"(?!100$|(1[6-9]|2[01])\d{8}$)\d{3,}",  # neither a mark nor a download's time
    "student_number": r"(?!(1[6-9]|2[01])\d{8}$)\d{4,}|[A-Za-z]{1,3}\d{3,}[A-Za-z]?|[su]\d+",
    "login": r"[a-z][a-z\d._-]{2,}",
    "email": r"[^\s<>(),;]+@[^\s<>(),;]+",
    "group": r"(?i:group|gruppe|groupe|grupo|team|section|class|klasse|kurs|lab) .*",
}


def upgrade() -> None:
    for name in _SHAPES:
        op.add_column("invitations", sa.Column(name, sa.Text(), nullable=False, server_default=""))
    names = ("id", "tournament_id", "name", "details", "removed", *_SHAPES)
    table, connection = sa.table("invitations", *map(sa.column, names)), op.get_bind()
    rows = {row: _sorted(row.name, row.details) for row in connection.execute(sa.select(table))}
    uses = Counter(
        (row.tournament_id, *item) for row in rows if not row.removed for item in rows[row].items()
    )
    for row, found in rows.items():
        own = {k: v for k, v in found.items() if k == "group" or uses[row.tournament_id, k, v] < 2}
        if own:
            connection.execute(table.update().where(table.c.id == row.id).values(own))


def _sorted(name: str, details: str) -> dict[str, str]:
    found: dict[str, str] = {}
    starts = [word[:3] for word in re.findall(r"\w\w+", name.lower())]
    for part in (part.strip().lstrip("#") for part in details.split(",")):
        fitting = (
            k for k, shape in _SHAPES.items() if k not in found and re.fullmatch(shape, part)
        )
        column = next(fitting, None)
        if column and (column != "login" or any(start in part for start in starts)):
            found[column] = part
    return found
