"""When a request arrived. Deadlines go by that, however long it then waited."""

import time
from datetime import datetime

from flask import request

from raurau_platform.queue.intakes import has_cleared
from raurau_platform.services.tournaments import advance_tournaments
from raurau_platform.storage.columns import now
from raurau_platform.tournaments.models import Tournament
from raurau_platform.web.common.context import db

# What web/server puts in a request's environment.
ARRIVED_AT = "raurau.arrived_at"
RELEASE = "raurau.release"

_START_SECONDS = 3


def arrived_at() -> datetime:
    stamp: datetime = request.environ.setdefault(ARRIVED_AT, now())
    return stamp


def see_it_start(tournament: Tournament) -> None:
    """After an order to start at once: wait for the site's processes, so the reply can say so."""
    if RELEASE not in request.environ or tournament.status != "waiting":
        return
    request.environ[RELEASE]()  # or the start would wait for this very request
    deadline, patience = tournament.deadline, time.monotonic() + _START_SECONDS
    while not has_cleared(db(), deadline) and time.monotonic() < patience:
        db().rollback()
        time.sleep(0.1)
    db().rollback()
    advance_tournaments(db())
