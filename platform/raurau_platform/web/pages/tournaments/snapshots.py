"""A tournament's state, worked out once for all who watch it."""

import threading
import time
from dataclasses import dataclass, field
from functools import lru_cache

from raurau_platform.tournaments.models import Tournament
from raurau_platform.tournaments.queries import TournamentProgress, progress_of
from raurau_platform.tournaments.state import stage_of, state_of
from raurau_platform.web.common.context import db

# A large tournament changes all the time and costs more to show, so its results and its list of
# entries may lag: by 5 s at 300 entries, where a page polls every 28 s. Its stage never does.
_LAG_FOR_AN_ENTRY = 1 / 60
_LEAST_ENTRIES_TO_LAG = 30


@dataclass(frozen=True, eq=False)
class Snapshot:
    state: str
    progress: TournamentProgress
    entries: int


@dataclass
class _Latest:
    lock: threading.Lock = field(default_factory=threading.Lock)
    snapshot: Snapshot | None = None
    stage: object = None
    good_until: float = 0


def snapshot_of(tournament: Tournament) -> Snapshot:
    latest, stage = _latest(db().get_bind(), tournament.secret_seed), stage_of(db(), tournament)
    with latest.lock:
        snapshot = latest.snapshot
        if snapshot and latest.stage == stage and time.monotonic() < latest.good_until:
            return snapshot
        state = state_of(db(), tournament)
        if snapshot is None or snapshot.state != state:
            snapshot = Snapshot(state, progress_of(db(), tournament), len(tournament.entries))
        lags = snapshot.entries >= _LEAST_ENTRIES_TO_LAG
        latest.snapshot, latest.stage = snapshot, stage
        latest.good_until = time.monotonic() + lags * snapshot.entries * _LAG_FOR_AN_ENTRY
        return snapshot


@lru_cache(maxsize=6)
def _latest(database: object, secret_seed: str) -> _Latest:
    return _Latest()
