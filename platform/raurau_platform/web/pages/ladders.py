"""The leaderboard of each ladder."""

from hashlib import sha256

from flask import Blueprint, render_template, request

from raurau_platform.ladders.leaderboard import leaderboard
from raurau_platform.ladders.manage import all_ladders
from raurau_platform.ladders.models import Standing
from raurau_platform.ladders.seasons import season_named, seasons_of
from raurau_platform.stats.rating import PROVISIONAL_ERROR
from raurau_platform.web.context import db, visitor
from raurau_platform.web.rendering.charts import Scale
from raurau_platform.web.rendering.forms import page_number

blueprint = Blueprint("ladders", __name__)


@blueprint.get("/ladders/<name>")
def ladder(name: str) -> str:
    found = season_named(db(), name, request.args.get("season", type=int))
    search = request.args.get("search", "")
    page = leaderboard(db(), found, page_number(), search)
    return render_template(
        "ladders/ladder.html",
        ladder=found,
        ladders=all_ladders(db()),
        seasons=seasons_of(db(), name),
        search=search,
        provisional_error=PROVISIONAL_ERROR,
        page=page,
        scale=Scale.of_field(sorted(page.items, key=lambda standing: -standing.elo)),
        rows_shown=sha256(repr(list(map(_row_key, page.items))).encode()).digest(),
    )


def _row_key(standing: Standing) -> object:
    """All that a row of the leaderboard depends on, for its cache key."""
    version, user = standing.version, visitor()
    figures = [getattr(standing, column.key) for column in Standing.__mapper__.column_attrs]
    return figures, version.label, version.status, bool(user and user.id == version.bot.owner_id)
