"""A review from recorded games alone, in which every cost is an estimate."""

import time
from collections.abc import Iterable

from raurau import GameRecord, Rules
from raurau_platform.core.errors import Refused
from raurau_platform.review.findings import Place, Review
from raurau_sandbox.master import why_master_cannot_run

_MOVES_AT_ONCE = 4000  # about 100 ordinary games: enough to learn how their players play
_CPU_SECONDS = 10


def require_reviewable() -> None:
    if reason := why_master_cannot_run():
        raise Refused(f"There is no review here. {reason}")


class Reviewer:
    """Add a bot's games, and then ask for the review."""

    def __init__(self) -> None:
        require_reviewable()
        from raurau_platform.review.coach import Evidence

        self._evidence, self._rules = Evidence(), Rules()
        self._waiting: list[tuple[Place, GameRecord, int]] = []

    def add(self, place: Place, record: GameRecord, player: int) -> None:
        self._waiting.append((place, record, player))
        self._rules = record.rules
        if sum(len(each.moves) for _, each, _ in self._waiting) >= _MOVES_AT_ONCE:
            self._study()

    def review(self) -> Review:
        self._study()
        return self._evidence.review(self._rules)

    def _study(self) -> None:
        from raurau_platform.review.coach import study

        if self._waiting:
            self._evidence.add(study(self._waiting, self._evidence.open_questions()))
        self._waiting = []


def review_in_time(games: Iterable[tuple[Place, GameRecord, int]]) -> Review:
    """For the site: review as many of the games as take some seconds, however long they are."""
    reviewer, deadline = Reviewer(), time.process_time() + _CPU_SECONDS
    for game in games:
        reviewer.add(*game)
        if time.process_time() > deadline:
            break
    return reviewer.review()
