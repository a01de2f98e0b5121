"""What all of a tournament's pages share: its progress, its cached parts and its links."""

from collections.abc import Callable, Hashable
from datetime import datetime
from functools import partial
from typing import Any, NamedTuple

from flask import request, url_for
from markupsafe import Markup

from raurau_platform.brackets.formats import Fixture
from raurau_platform.grading.grades import GradeStatus
from raurau_platform.storage.database import fetch
from raurau_platform.tournaments import entries
from raurau_platform.tournaments.forecast import expected_end
from raurau_platform.tournaments.models import OutCause, Tournament
from raurau_platform.tournaments.organising import ACTION_PHRASES, require_can_manage
from raurau_platform.tournaments.queries import TournamentProgress, progress_of, stage_of
from raurau_platform.web.caching.texts import text_cache
from raurau_platform.web.context import db, member, visitor

# A large tournament changes all the time and costs more to show, so its results and its list of
# entries may lag: by 10 s at 300 entries, where a page polls every 28 s. Its stage never lags.
_LAG_PER_ENTRY = 1 / 30
_LEAST_ENTRIES_TO_LAG = 30


class _Snapshot(NamedTuple):
    """A tournament's progress at one revision, worked out once for all readers."""

    revision: int
    progress: TournamentProgress
    entries: int
    expected_end: datetime | None

    @staticmethod
    def of(tournament: Tournament) -> "_Snapshot":
        revision, progress = tournament.revision, progress_of(db(), tournament)
        end = expected_end(db(), tournament, progress.view.schedule)
        return _Snapshot(revision, progress, len(tournament.entries), end)

    def size(self) -> int:
        """Its weight in the cache, which lets two of the largest tournaments fit."""
        return 40 * len(self.progress.matches) + 500 * self.entries

    def lag(self) -> float:
        return self.entries * _LAG_PER_ENTRY if self.entries >= _LEAST_ENTRIES_TO_LAG else 0


class SiteLinks:
    """Where the macros in tournaments/parts.html link to. The offline report has its own."""

    def __init__(self, tournament: Tournament, progress: TournamentProgress) -> None:
        self._tournament, self._matches = tournament, progress.matches
        # A cross table has thousands of these links, and `url_for` takes 20 µs.
        self._match_path = url_for("matches.match", match_id=0).removesuffix("0")

    def entry(self, number: int) -> str:
        return url_for("tournaments.matches", tournament_id=self._tournament.id, entry=number)

    def match(self, fixture: Fixture) -> str | None:
        match = self._matches.get(fixture)
        return f"{self._match_path}{match.match_id}" if match else None

    def why_out(self, number: int) -> str:
        is_disqualified = self._tournament.seeded[number].out_cause == OutCause.DISQUALIFIED
        return GradeStatus.DISQUALIFIED if is_disqualified else GradeStatus.WITHDRAWN

    def status(self, fixture: Fixture) -> str | None:
        match = self._matches.get(fixture)
        return match.status if match else None


def own_tournament(tournament_id: int) -> Tournament:
    user = member()
    return require_can_manage(fetch(db(), Tournament, tournament_id), user)


def path_of(tournament: Tournament) -> str:
    return url_for("tournaments.tournament", tournament_id=tournament.id)


def page_context(tournament: Tournament) -> dict[str, Any]:
    """The template variables of tournaments/frame.html and of the pages that extend it."""
    stage, make = stage_of(db(), tournament), partial(_Snapshot.of, tournament)
    previous = text_cache().peek(stage)
    lag = previous.lag() if previous else 0
    snapshot = text_cache().get(stage, make, tournament.revision, lag or None, _Snapshot.size)
    # A part is rendered from both the snapshot and this request's rows, and either may be older.
    revision = min(snapshot.revision, tournament.revision)

    def shared_part(*key: Hashable, caller: Callable[[], str]) -> Markup:
        """Like the templates' `shared`, but the part is rendered again for each revision."""
        key = stage, request.endpoint, *key
        return Markup(text_cache().get(key, caller, revision, lag=0 if lag else None))

    return {
        "tournament": tournament,
        "progress": snapshot.progress,
        "view": snapshot.progress.view,
        "entry_count": snapshot.entries,
        "expected_end": snapshot.expected_end,
        "links": SiteLinks(tournament, snapshot.progress),
        "shared_part": shared_part,
        "mine": entries.entry_of(tournament, user.id if (user := visitor()) else None),
        "can_manage": tournament.is_run_by(visitor()),
        "action_phrases": ACTION_PHRASES,
    }
