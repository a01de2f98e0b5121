"""The front page, and the status page."""

import random

from flask import Blueprint, render_template, url_for

from raurau_platform.core.distribution import wheel_name
from raurau_platform.ladders.leaderboard import leaderboard
from raurau_platform.ladders.manage import all_ladders, ladder_named
from raurau_platform.matches.models import Match
from raurau_platform.matches.queries import list_matches
from raurau_platform.matches.recordings import has_recording
from raurau_platform.services.status import arena_status
from raurau_platform.web.context import absolute_url, db

blueprint = Blueprint("home", __name__)

_LEADERS = 6
_RECENT_MATCHES = 8


@blueprint.get("/")
def home() -> str:
    match = _match_to_show()
    return render_template(
        "home.html",
        leaders=leaderboard(db(), ladder_named(db(), "duel"), size=_LEADERS).items,
        match=match,
        game=match and random.randint(1, match.games),
        wheel_url=absolute_url(url_for("docs.wheel", name=wheel_name())),
    )


@blueprint.get("/status")
def status() -> str:
    return render_template("status.html", status=arena_status(db()), ladders=all_ladders(db()))


def _match_to_show() -> Match | None:
    """A recent match for the front page, if possible one in which no bot forfeits."""
    recent = list_matches(db(), status="finished", size=_RECENT_MATCHES).items
    random.shuffle(recent)
    recent.sort(key=lambda match: any(seat.forfeits for seat in match.participants))
    return next((match for match in recent if has_recording(db(), match)), None)
