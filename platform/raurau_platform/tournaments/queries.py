"""Reading tournaments from the database, into the types of `brackets`."""

from dataclasses import dataclass
from functools import cached_property
from heapq import nlargest

from sqlalchemy import case, select
from sqlalchemy.orm import Session, selectinload

from raurau_platform.bots.models import Bot
from raurau_platform.brackets.formats import Fixture
from raurau_platform.brackets.schedule import Contest
from raurau_platform.brackets.sheet import Name, Sheet
from raurau_platform.matches.models import Match
from raurau_platform.storage.paging import Page, page_of
from raurau_platform.tournaments.ledger import Booked, matches_of
from raurau_platform.tournaments.models import Booking, Entry, Tournament

_LATEST_RESULTS = 4


@dataclass(frozen=True)
class TournamentProgress:
    sheet: Sheet
    booked: dict[Fixture, Booked]
    unfinished: dict[Fixture, Booked]

    def with_status(self, status: str) -> dict[Fixture, Booked]:
        among = self.booked if status == "finished" else self.unfinished
        return {fixture: each for fixture, each in among.items() if each.status == status}

    @cached_property
    def latest(self) -> list[Fixture]:
        """A few finished matches, the last to be booked first."""
        return nlargest(_LATEST_RESULTS, self.sheet.contest.results, key=self.booked.__getitem__)


def progress_of(session: Session, tournament: Tournament) -> TournamentProgress:
    booked, unfinished, by_deal = matches_of(session, tournament)
    seeded = tournament.seeded
    out = {number: e.out_in_round for number, e in seeded.items() if e.out_in_round}
    names = {number: _name(entry) for number, entry in seeded.items()}
    late = sum(entry.late for entry in seeded.values())
    contest = Contest.of(tournament.format, len(seeded), by_deal, tournament.version, out, late)
    return TournamentProgress(Sheet(contest, names), booked, unfinished)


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
