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
# entries may lag: by 10 s at 300 entries, where a page polls every 28 s. Its stage never does.
_LAG_FOR_AN_ENTRY = 1 / 30
_LEAST_ENTRIES_TO_LAG = 30


@dataclass(frozen=True, eq=False)
class Snapshot:
    state: str
    progress: TournamentProgress
    entries: int
    # The state before, whose parts may be shown while this one's are being drawn.
    stand_in: str | None

    @property
    def lag(self) -> float:
        return self.entries * _LAG_FOR_AN_ENTRY if self.entries >= _LEAST_ENTRIES_TO_LAG else 0


@dataclass
class _Latest:
    lock: threading.Lock = field(default_factory=threading.Lock)
    by_stage: dict[object, Snapshot] = field(default_factory=dict)
    good_until: float = 0


def snapshot_of(tournament: Tournament) -> Snapshot:
    latest, stage = _latest(db().get_bind(), tournament.secret_seed), stage_of(db(), tournament)
    old = latest.by_stage.get(stage)
    if old and old.lag and (time.monotonic() < latest.good_until or latest.lock.locked()):
        return old
    with latest.lock:
        old = snapshot = latest.by_stage.get(stage)
        if old and time.monotonic() < latest.good_until:
            return old
        state = state_of(db(), tournament)
        if snapshot is None or snapshot.state != state:
            stand_in = old.state if old and old.lag else None
            progress = progress_of(db(), tournament)
            snapshot = Snapshot(state, progress, len(tournament.entries), stand_in)
        latest.by_stage, latest.good_until = {stage: snapshot}, time.monotonic() + snapshot.lag
        return snapshot


@lru_cache(maxsize=6)
def _latest(database: object, secret_seed: str) -> _Latest:
    return _Latest()
