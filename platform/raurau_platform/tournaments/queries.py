"""Reading tournaments from the database, into the types of `brackets`."""

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, NamedTuple

from sqlalchemy import case, func, select
from sqlalchemy.orm import Session, selectinload

from raurau.bot import score_of
from raurau_platform.bots.models import Bot
from raurau_platform.brackets.formats import Fixture
from raurau_platform.brackets.results import DEAL_SCORES, DealCounts
from raurau_platform.brackets.schedule import Contest
from raurau_platform.brackets.sheet import Name, Sheet
from raurau_platform.matches.models import Match, parse_places
from raurau_platform.storage.paging import Page, page_of
from raurau_platform.tournaments.models import Booking, Entry, Tournament


class Booked(NamedTuple):
    match_id: int
    status: str
    attempt: int
    position: int


@dataclass(frozen=True)
class TournamentProgress:
    sheet: Sheet
    booked: dict[Fixture, Booked]

    def with_status(self, status: str) -> dict[Fixture, Booked]:
        return {fixture: each for fixture, each in self.booked.items() if each.status == status}


def progress_of(session: Session, tournament: Tournament) -> TournamentProgress:
    """One query for all its matches, and no object for any of them."""
    fixture = Booking.round, Booking.first, Booking.second, Booking.extra
    query = select(*fixture, Match.id, Match.status, Match.attempt, Booking.position)
    query = query.add_columns(Match.places_text).join(Booking.match)
    booked, by_deal = {}, {}
    rows: Iterable[Any] = session.execute(query.where(Booking.tournament_id == tournament.id))
    for *row, places in rows:
        booked[key := Fixture(*row[:4])] = Booked(*row[4:])
        if places:
            by_deal[key] = _deal_counts(places, booked[key].position)
    seeded = tournament.seeded
    out = {number: e.out_in_round for number, e in seeded.items() if e.out_in_round}
    names = {number: _name(entry) for number, entry in seeded.items()}
    contest = Contest.of(tournament.format, len(seeded), by_deal, tournament.version, out)
    return TournamentProgress(Sheet(contest, names), booked)


def _deal_counts(places_text: str, position: int) -> DealCounts:
    """A duel's deals can end in only nine ways, so each is read once."""
    scores = Counter[float]()
    for line, count in Counter(places_text.splitlines()).items():
        scores[_deal_score(line, position)] += count
    return tuple(scores[score] for score in DEAL_SCORES)


@cache
def _deal_score(line: str, position: int) -> float:
    return sum(score_of(game, position) for game in parse_places(line)[0])


def shared_progress(session: Session, tournament: Tournament) -> TournamentProgress:
    """For live pages: a class that watches works out each new state once, not once a reader.

    A finished match never changes, so their number stands for them all.
    """
    matches = select(Booking).join(Match).where(Booking.tournament_id == tournament.id)
    unfinished = matches.with_only_columns(Match.id, Match.status).where(Match.status != "finished")
    state = (
        tournament.secret_seed,
        session.scalar(matches.with_only_columns(func.count())),
        frozenset(map(tuple, session.execute(unfinished))),
        tuple((_name(entry), entry.out_in_round) for entry in tournament.seeded.values()),
    )
    kept = _cache_cell(state)
    if not kept:
        kept.append(progress_of(session, tournament))
    return kept[0]


@lru_cache(maxsize=8)
def _cache_cell(state: Hashable) -> list[TournamentProgress]:
    return []


def list_tournaments(session: Session, page: int = 1) -> Page[Tournament]:
    """Those that are on, then those to come, then the past ones, each newest first."""
    stage = case({"running": 0, "waiting": 1}, value=Tournament.status, else_=2)
    return page_of(session, select(Tournament).order_by(stage, Tournament.id.desc()), page)


def load_uploads(session: Session, tournament: Tournament) -> None:
    """Those of all entered bots in one query, rather than in one for each."""
    bots = select(Bot).where(Bot.id.in_([entry.bot_id for entry in tournament.entries]))
    session.scalars(bots.options(selectinload(Bot.versions))).all()


def booking_of(session: Session, match: Match) -> Booking | None:
    return session.scalar(select(Booking).where(Booking.match_id == match.id))


def _name(entry: Entry) -> Name:
    number = entry.version.number if entry.version else None
    return Name(entry.bot.name, entry.bot.owner_name, number)
