"""Reads tournaments from the database into the types of `brackets`."""

from dataclasses import dataclass, replace
from functools import cached_property
from heapq import nlargest

from sqlalchemy import bindparam, case, func, select
from sqlalchemy.orm import Session

from raurau_platform.brackets.formats import Fixture
from raurau_platform.brackets.schedule import Contest
from raurau_platform.brackets.view import Name, TournamentView
from raurau_platform.matches.models import Match
from raurau_platform.queue.web_processes import requests_done_before
from raurau_platform.storage.columns import now
from raurau_platform.storage.paging import Page, page_of
from raurau_platform.tournaments.entries import last_deadline
from raurau_platform.tournaments.match_reader import MatchProgress, read_matches
from raurau_platform.tournaments.models import AuditEntry, Entry, FixtureMatch, Tournament

_LATEST_RESULTS = 4
_LAST_ACTION = select(func.max(AuditEntry.id)).where(AuditEntry.tournament_id == bindparam("id"))


@dataclass(frozen=True)
class TournamentProgress:
    """The schedule and standings so far, with the stored match of each fixture that has one."""

    view: TournamentView
    matches: dict[Fixture, MatchProgress]
    unfinished: dict[Fixture, MatchProgress]

    def with_status(self, status: str) -> dict[Fixture, MatchProgress]:
        among = self.matches if status == "finished" else self.unfinished
        return {fixture: each for fixture, each in among.items() if each.status == status}

    @cached_property
    def latest(self) -> list[Fixture]:
        """A few finished matches, the most recently queued first."""
        return nlargest(_LATEST_RESULTS, self.view.contest.results, key=self.matches.__getitem__)


def progress_of(
    session: Session, tournament: Tournament, with_provisional: bool = False
) -> TournamentProgress:
    """The progress as it is published, or with the latecomers that are not yet ranked."""
    matches, unfinished, by_deal, _ = read_matches(session, tournament)
    everyone = tournament.seeded
    seeded = {
        n: entry for n, entry in everyone.items() if with_provisional or not entry.provisional
    }
    if len(seeded) < len(everyone):
        by_deal = {fixture: each for fixture, each in by_deal.items() if fixture.second in seeded}
    out = {number: e.out_in_round for number, e in seeded.items() if e.out_in_round}
    names = {number: _name(entry) for number, entry in seeded.items()}
    late = sum(entry.late for entry in seeded.values())
    contest = Contest.of(tournament.format, len(seeded), by_deal, tournament.version, out, late)
    last = {n: e.last_opponent for n, e in seeded.items() if e.last_opponent}
    contest = replace(contest, last_opponents={n: k for n, k in last.items() if k < len(seeded)})
    return TournamentProgress(TournamentView(contest, names), matches, unfinished)


def stage_of(session: Session, tournament: Tournament) -> tuple[object, ...]:
    """A tournament's cache key. It changes at each deadline, the start, the end and each act.

    Use it together with `Tournament.revision`, which does not notice the passing of time.
    """
    last_action = session.connection().scalar(_LAST_ACTION, {"id": tournament.id})
    stage = tournament.id, tournament.seed_hash, tournament.state, last_action
    if not (tournament.state == "closed" or tournament.extensions):
        return stage
    deadline = last_deadline(tournament)
    return *stage, now() > deadline, requests_done_before(session, deadline)


def list_tournaments(session: Session, page: int = 1) -> Page[Tournament]:
    """Running tournaments, then waiting ones, then past ones. Each group is newest first."""
    stage = case({"running": 0, "waiting": 1}, value=Tournament.status, else_=2)
    return page_of(session, select(Tournament).order_by(stage, Tournament.id.desc()), page)


def fixture_match_of(session: Session, match: Match) -> FixtureMatch | None:
    return session.scalar(select(FixtureMatch).where(FixtureMatch.match_id == match.id))


def _name(entry: Entry) -> Name:
    number = entry.version.number if entry.version else None
    return Name(entry.bot.name, entry.bot.owner_name, number)
