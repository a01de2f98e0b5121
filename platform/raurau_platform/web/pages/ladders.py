"""The leaderboard of each ladder."""

from flask import Blueprint, render_template, request

from raurau_platform.ladders.leaderboard import leaderboard
from raurau_platform.ladders.manage import all_ladders
from raurau_platform.ladders.seasons import season_named, seasons_of
from raurau_platform.web.common.charts import Scale
from raurau_platform.web.common.context import db
from raurau_platform.web.common.forms import page_number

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
        page=page,
        scale=Scale.of_field(page.items),
    )
