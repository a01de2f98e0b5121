"""The best games that a match's page, a tournament's and the front page offer.

Nothing is stored for this. A process reads a match's replay when it is first asked, and keeps what
it found. Names are put in for each page, so that a deleted account's is gone at once.
"""

from collections.abc import Sequence
from heapq import nsmallest
from typing import NamedTuple

from flask import url_for
from markupsafe import Markup
from sqlalchemy import func, select

from raurau import Replay
from raurau_platform.brackets.formats import Fixture
from raurau_platform.core.errors import Gone
from raurau_platform.matches.models import Match, Recording
from raurau_platform.matches.recordings import public_replay
from raurau_platform.tournaments.match_reader import MatchProgress
from raurau_platform.tournaments.queries import TournamentProgress
from raurau_platform.viewer.best_games import (
    BestGame,
    Kind,
    as_upset,
    notable_games,
    reason_as_html,
    varied,
)
from raurau_platform.viewer.frames import distinct_names
from raurau_platform.web.caching.texts import text_cache
from raurau_platform.web.context import db

_OFFERED = 3
_GAMES_READ = 200  # of one match
_TOP_MATCHES = 2  # of a tournament, besides its greatest upset
_RECENT_MATCHES, _RECENT_GAMES = 5, 6
_RECENT_LAG = 60  # seconds


class Offer(NamedTuple):
    match_id: int
    number: int
    kind: str
    players: list[str]
    reason: Markup

    @property
    def url(self) -> str:
        game = url_for("games.game", match_id=self.match_id, number=self.number)
        return f"{game}#turning-points"


def best_of_match(match: Match) -> list[Offer]:
    return _offers(varied(_candidates(match.id), _OFFERED))


def best_of_late() -> list[Offer]:
    """The best games of the latest matches. A busy arena chooses them once a minute."""

    def choose() -> list[tuple[int, BestGame]]:
        latest = select(Recording.match_id).order_by(Recording.match_id.desc())
        ids = db().scalars(latest.limit(_RECENT_MATCHES)).all()
        return varied((each for id in ids for each in _candidates(id)), _RECENT_GAMES)

    key, newest = "best games of late", db().scalar(select(func.max(Recording.match_id))) or 0
    lag = _RECENT_LAG if text_cache().peek(key) else None
    return _offers(text_cache().get(key, choose, newest, lag))


def best_of_tournament(progress: TournamentProgress) -> list[Offer]:
    """The best games of the leaders' matches, and of the greatest upset by the standings."""
    view = progress.view
    ranks = {row.entry: row.rank for row in view.rows if row.rank}
    results, half = view.contest.results, view.contest.format.games / 2
    played = [each for each in results if each.first in ranks and each.second in ranks]

    def surprise(fixture: Fixture) -> int:
        """How many ranks above the winner the loser stands."""
        gap, won = ranks[fixture.first] - ranks[fixture.second], results[fixture]
        return gap if won > half else -gap if won < half else 0

    top = nsmallest(_TOP_MATCHES, played, key=lambda each: ranks[each.first] + ranks[each.second])
    games = [each for fixture in top for each in _candidates(progress.matches[fixture].match_id)]
    upset = max(played, key=surprise, default=None)
    if upset and surprise(upset) >= max(2, len(ranks) / 4):
        games += _upset(progress.matches[upset], ranks[upset.first], ranks[upset.second])
    return _offers(varied(games, _OFFERED))


def _upset(match: MatchProgress, first_rank: int, second_rank: int) -> list[tuple[int, BestGame]]:
    """The best win of the lower ranked side, in a match that it won."""
    player = match.position if first_rank > second_rank else 1 - match.position
    best, worst = sorted((first_rank, second_rank))
    fact = f"{{{player}}}, ranked {worst}, won its match against {{{1 - player}}}, ranked {best}."
    won = (g for _, g in _candidates(match.match_id) if g.winner == player and g.kind != Kind.UPSET)
    game = next(won, None)
    return [(match.match_id, as_upset(game, fact, surprise=20))] if game else []


def _candidates(match_id: int) -> list[tuple[int, BestGame]]:
    def read() -> list[BestGame]:
        places = [game for deal in match.places for game in deal]
        try:
            replay = Replay.loads(public_replay(db(), match).first_games(_GAMES_READ).dumps())
            return notable_games(dict(enumerate(replay.games, start=1)), places)
        except (Gone, ValueError):  # pruned, or damaged, which must not take the front page down
            return []

    match = db().get_one(Match, match_id)
    key = "best games", match_id, match.finished_at
    games = text_cache().get(key, read, size=lambda found: 300 * len(found))
    return [(match_id, game) for game in games]


def _offers(chosen: Sequence[tuple[int, BestGame]]) -> list[Offer]:
    """The games with today's names, except those whose replay has been pruned since."""
    recorded = select(Match).join(Recording).where(Match.id.in_([id for id, _ in chosen]))
    names = {
        match.id: distinct_names([seat.version.label for seat in match.participants])
        for match in db().scalars(recorded)
    }
    return [
        Offer(id, game.number, game.kind, names[id], reason_as_html(game, names[id]))
        for id, game in chosen
        if id in names
    ]
