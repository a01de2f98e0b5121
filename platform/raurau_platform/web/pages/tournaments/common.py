"""What all of a tournament's pages have to hand."""

from typing import Any

from flask import url_for

from raurau_platform.brackets.formats import Fixture
from raurau_platform.tournaments import entries
from raurau_platform.tournaments.models import Tournament
from raurau_platform.tournaments.organising import ACTS
from raurau_platform.tournaments.queries import shared_progress
from raurau_platform.web.common.context import db, visitor


class SiteLinks:
    """Where the macros in tournaments/parts.html lead. The offline report has its own."""

    def __init__(self, tournament: Tournament) -> None:
        self.progress = shared_progress(db(), tournament)
        self._tournament_id = tournament.id
        own = entries.entry_of(tournament, visitor())
        self.mine = own and own.number

    def entry(self, number: int) -> str:
        return url_for("tournaments.matches", tournament_id=self._tournament_id, entry=number)

    def match(self, fixture: Fixture) -> str | None:
        booked = self.progress.booked.get(fixture)
        return url_for("matches.match", match_id=booked.match_id) if booked else None

    def status(self, fixture: Fixture) -> str | None:
        booked = self.progress.booked.get(fixture)
        return booked.status if booked else None


def path_of(tournament: Tournament) -> str:
    return url_for("tournaments.tournament", tournament_id=tournament.id)


def page_context(tournament: Tournament) -> dict[str, Any]:
    links = SiteLinks(tournament)
    return {
        "tournament": tournament,
        "links": links,
        "progress": links.progress,
        "sheet": links.progress.sheet,
        "runs_it": tournament.is_run_by(visitor()),
        "act_words": ACTS,
        "entering": entries,
    }
