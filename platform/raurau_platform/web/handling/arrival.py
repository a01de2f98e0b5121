"""When a request arrived. Deadlines go by that, however long it then waited."""

import time
from datetime import datetime

from flask import request

from raurau_platform.queue.web_processes import requests_done_before
from raurau_platform.services.tournaments import advance_tournaments
from raurau_platform.storage.columns import now
from raurau_platform.tournaments.models import Tournament
from raurau_platform.web.context import db

# What web/server puts in a request's environment.
ARRIVED_AT = "raurau.arrived_at"
RELEASE = "raurau.release"

_START_SECONDS = 3


def arrived_at() -> datetime:
    stamp: datetime = request.environ.setdefault(ARRIVED_AT, now())
    return stamp


def wait_for_start(tournament: Tournament) -> None:
    """After "start now", wait briefly for the other web processes, so the reply shows the start."""
    if RELEASE not in request.environ or tournament.status != "waiting":
        return
    request.environ[RELEASE]()  # or the start would wait for this very request
    deadline, patience = tournament.deadline, time.monotonic() + _START_SECONDS
    while not requests_done_before(db(), deadline) and time.monotonic() < patience:
        db().rollback()
        time.sleep(0.1)
    db().rollback()
    advance_tournaments(db())
