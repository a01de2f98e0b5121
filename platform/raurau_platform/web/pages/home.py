"""The front page, and the status page."""

import random

from flask import Blueprint, render_template, url_for

from raurau_platform.core.distribution import wheel_name
from raurau_platform.ladders.leaderboard import leaderboard
from raurau_platform.ladders.manage import all_ladders, ladder_named
from raurau_platform.services.status import arena_status
from raurau_platform.web.context import absolute_url, db
from raurau_platform.web.rendering.best_games import best_of_late

blueprint = Blueprint("home", __name__)

_LEADERS = 6


@blueprint.get("/")
def home() -> str:
    best = best_of_late()
    return render_template(
        "home.html",
        leaders=leaderboard(db(), ladder_named(db(), "duel"), size=_LEADERS).items,
        best=best,
        showing=best and random.choice(best),
        wheel_url=absolute_url(url_for("docs.wheel", name=wheel_name())),
    )


@blueprint.get("/status")
def status() -> str:
    return render_template("status.html", status=arena_status(db()), ladders=all_ladders(db()))
