"""What all of a tournament's pages have to hand."""

import re
from collections.abc import Callable, Hashable
from typing import Any

from flask import request, url_for
from markupsafe import Markup

from raurau_platform.brackets.formats import Fixture
from raurau_platform.storage.database import fetch
from raurau_platform.tournaments import entries
from raurau_platform.tournaments.grades import status_of
from raurau_platform.tournaments.models import Tournament
from raurau_platform.tournaments.organising import ACTS, require_running_it
from raurau_platform.web.common.caching import remembered
from raurau_platform.web.common.context import db, member, visitor
from raurau_platform.web.pages.tournaments.snapshots import snapshot_of


class SiteLinks:
    """Where the macros in tournaments/parts.html lead. The offline report has its own."""

    def __init__(self, tournament: Tournament) -> None:
        self.snapshot = snapshot_of(tournament)
        self.progress = self.snapshot.progress
        self._tournament, self._tournament_id = tournament, tournament.id
        self.own_entry = entries.entry_of(tournament, visitor())
        self._runs_it = tournament.is_run_by(visitor())
        # A cross table has thousands of these, and `url_for` takes 20 µs.
        self._match_path = url_for("matches.match", match_id=0).removesuffix("0")

    def shared(self, *key: Hashable, caller: Callable[[], str]) -> Markup:
        """Draws a part once for each state. The reader's own `data-entry` is marked afterwards."""
        part = request.endpoint, self._runs_it, *key
        html = remembered((self.snapshot.state, part), caller, (self.snapshot.stand_in, part))
        if not (self.own_entry and (number := self.own_entry.number)):
            return Markup(html)
        own = rf'data-entry="(?:\d+ )?{number}(?: \d+)?" class="'
        return Markup(re.sub(own, r"\g<0>mine ", str(html)))

    def entry(self, number: int) -> str:
        return url_for("tournaments.matches", tournament_id=self._tournament_id, entry=number)

    def match(self, fixture: Fixture) -> str | None:
        booked = self.progress.booked.get(fixture)
        return f"{self._match_path}{booked.match_id}" if booked else None

    def why_out(self, number: int) -> str:
        return status_of(self._tournament.seeded[number])[0]

    def status(self, fixture: Fixture) -> str | None:
        booked = self.progress.booked.get(fixture)
        return booked.status if booked else None


def own_tournament(tournament_id: int) -> Tournament:
    user = member()
    return require_running_it(fetch(db(), Tournament, tournament_id), user)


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
