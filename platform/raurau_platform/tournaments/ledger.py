"""A tournament's matches as this process last read them. A finished one is read only once."""

import threading
from collections import Counter
from collections.abc import Iterable
from functools import cache, lru_cache
from sys import intern
from typing import Any, NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from raurau.bot import score_of
from raurau_platform.brackets.formats import Fixture
from raurau_platform.brackets.results import DEAL_SCORES, DealCounts
from raurau_platform.matches.models import Match, parse_places
from raurau_platform.tournaments.models import Booking, Tournament


class Booked(NamedTuple):
    match_id: int
    status: str
    attempt: int
    position: int


class Bookings(NamedTuple):
    booked: dict[Fixture, Booked]
    unfinished: dict[Fixture, Booked]
    by_deal: dict[Fixture, DealCounts]


def matches_of(session: Session, tournament: Tournament) -> Bookings:
    return _ledger_of(session.get_bind(), tournament.secret_seed).catch_up(session, tournament.id)


class _Ledger:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._forget()

    def catch_up(self, session: Session, tournament_id: int) -> Bookings:
        with self._lock:
            self._read_news(session, tournament_id)
            if not self._agrees_with(session, tournament_id):
                self._forget()
                self._read_news(session, tournament_id)
            booked = self._finished | self._unfinished
            return Bookings(booked, self._unfinished, self._by_deal.copy())

    def _forget(self) -> None:
        self._finished: dict[Fixture, Booked] = {}
        self._unfinished: dict[Fixture, Booked] = {}
        self._by_deal: dict[Fixture, DealCounts] = {}
        self._last_finished = 0

    def _read_news(self, session: Session, tournament_id: int) -> None:
        """One query, and no object for any match."""
        fixture = Booking.round, Booking.first, Booking.second, Booking.extra
        query = select(*fixture, Match.id, Match.status, Match.attempt, Booking.position)
        query = query.add_columns(Match.places_text).join(Booking.match)
        awaited = [each.match_id for each in self._unfinished.values()]
        is_news = (Booking.match_id > self._last_finished) | Booking.match_id.in_(awaited)
        query = query.where(Booking.tournament_id == tournament_id, is_news)
        rows: Iterable[Any] = session.execute(query.execution_options(yield_per=1000))
        self._unfinished = {}
        for *row, match_id, status, attempt, position, places in rows:
            key, booked = Fixture(*row), Booked(match_id, intern(status), attempt, position)
            if status == "finished":
                self._finished[key], self._by_deal[key] = booked, _deal_counts(places, position)
                self._last_finished = max(self._last_finished, match_id)
            else:
                self._unfinished[key] = booked

    def _agrees_with(self, session: Session, tournament_id: int) -> bool:
        """It does not after a read that broke off, or when one thread's snapshot is behind."""
        last = self._last_finished
        known = len(self._finished) + sum(e.match_id <= last for e in self._unfinished.values())
        stored = Booking.tournament_id == tournament_id, Booking.match_id <= last
        return session.scalar(select(func.count()).where(*stored)) == known


@lru_cache(maxsize=6)
def _ledger_of(database: object, secret_seed: str) -> _Ledger:
    return _Ledger()


def _deal_counts(places_text: str, position: int) -> DealCounts:
    """A duel's deals can end in only nine ways, so each is read once."""
    counts = [0] * len(DEAL_SCORES)
    for line, count in Counter(places_text.splitlines()).items():
        counts[_score_index(line, position)] += count
    return _one_copy(tuple(counts))


@cache
def _score_index(line: str, position: int) -> int:
    return DEAL_SCORES.index(sum(score_of(game, position) for game in parse_places(line)[0]))


@lru_cache(maxsize=8192)
def _one_copy(counts: DealCounts) -> DealCounts:
    return counts
