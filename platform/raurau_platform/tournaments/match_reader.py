"""Reads the status and result of a tournament's matches, for the site and the scheduler.

A large round robin has over 100,000 matches, and a finished one never changes. So each read
starts from the previous one, and fetches only the matches that are new or were unfinished.
"""

from collections import Counter
from collections.abc import Iterable
from functools import cache, lru_cache
from sys import intern
from typing import Any, NamedTuple

from sqlalchemy import ScalarSelect, SQLColumnExpression, func, select
from sqlalchemy.orm import Session

from raurau.bot import score_of
from raurau_platform.brackets.formats import Fixture
from raurau_platform.brackets.results import DEAL_SCORES, DealCounts
from raurau_platform.matches.models import Match, Participant, parse_places
from raurau_platform.tournaments.models import FixtureMatch, Tournament


class MatchProgress(NamedTuple):
    match_id: int
    status: str
    attempt: int
    position: int


class TournamentMatches(NamedTuple):
    """One read. Threads share it, so it is never modified."""

    matches: dict[Fixture, MatchProgress]
    unfinished: dict[Fixture, MatchProgress]
    by_deal: dict[Fixture, DealCounts]
    last_finished_id: int


_NOTHING_READ = TournamentMatches({}, {}, {}, 0)


def read_matches(session: Session, tournament: Tournament) -> TournamentMatches:
    previous = _previous_read(session.get_bind(), tournament.secret_seed)
    read = _read_since(session, tournament.id, previous[0])
    if not _is_complete(session, tournament.id, read):
        read = _read_since(session, tournament.id, _NOTHING_READ)
    previous[0] = read
    return read


@lru_cache(maxsize=6)
def _previous_read(database: object, secret_seed: str) -> list[TournamentMatches]:
    """A one-item list that holds this process's last read of a tournament."""
    return [_NOTHING_READ]


def _read_since(session: Session, tournament_id: int, old: TournamentMatches) -> TournamentMatches:
    """Bring an earlier read up to date. ORM objects would be too slow, so it selects columns."""
    fixture = FixtureMatch.round, FixtureMatch.first, FixtureMatch.second, FixtureMatch.extra
    query = select(*fixture, Match.id, Match.status, Match.attempt, FixtureMatch.position)
    forfeits = _forfeits_at(FixtureMatch.position), _forfeits_at(1 - FixtureMatch.position)
    query = query.add_columns(Match.places_text, *forfeits).join(FixtureMatch.match)
    awaited, last_id = [each.match_id for each in old.unfinished.values()], old.last_finished_id
    may_differ = (FixtureMatch.match_id > last_id) | FixtureMatch.match_id.in_(awaited)
    query = query.where(FixtureMatch.tournament_id == tournament_id, may_differ)
    rows: Iterable[Any] = session.execute(query.execution_options(yield_per=1000))

    matches, by_deal, unfinished = old.matches.copy(), old.by_deal.copy(), {}
    for key in old.unfinished:  # it may have been dropped since
        del matches[key]
    for *row, match_id, status, attempt, position, places, own_forfeits, other_forfeits in rows:
        key = Fixture(*row)
        matches[key] = MatchProgress(match_id, intern(status), attempt, position)
        if status == "finished":
            counts = DealCounts(_deal_scores(places, position), (own_forfeits, other_forfeits))
            by_deal[key], last_id = _interned(counts), max(last_id, match_id)
        else:
            unfinished[key] = matches[key]
    return TournamentMatches(matches, unfinished, by_deal, last_id)


def _forfeits_at(position: SQLColumnExpression[int]) -> ScalarSelect[int]:
    seat = Participant.match_id == Match.id, Participant.position == position
    return select(Participant.forfeits).where(*seat).scalar_subquery()


def _is_complete(session: Session, tournament_id: int, read: TournamentMatches) -> bool:
    """False if the previous read came from a transaction that saw other rows than this one."""
    last_id = read.last_finished_id
    known = len(read.by_deal) + sum(e.match_id <= last_id for e in read.unfinished.values())
    stored = FixtureMatch.tournament_id == tournament_id, FixtureMatch.match_id <= last_id
    return session.scalar(select(func.count()).where(*stored)) == known


def _deal_scores(places_text: str, position: int) -> tuple[int, ...]:
    """Count a match's deals by score. Only nine different lines occur, so each is parsed once."""
    counts = [0] * len(DEAL_SCORES)
    for line, count in Counter(places_text.splitlines()).items():
        counts[_score_index(line, position)] += count
    return tuple(counts)


@cache
def _score_index(line: str, position: int) -> int:
    return DEAL_SCORES.index(sum(score_of(game, position) for game in parse_places(line)[0]))


@lru_cache(maxsize=8192)
def _interned(counts: DealCounts) -> DealCounts:
    """Equal counts share one tuple, to save memory."""
    return counts
