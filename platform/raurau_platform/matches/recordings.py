"""Replays and bots' reports: stored compressed, read with today's names, pruned to a budget."""

import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from raurau import GameRecord, Replay
from raurau.validation import replace_surrogates
from raurau_platform.accounts.models import User
from raurau_platform.core.errors import Conflict, Forbidden, Gone, NotFound
from raurau_platform.matches.models import Match, Participant, Recording, Report
from raurau_sandbox import BotReport, MatchResult

_PRUNED = "This match's replay and logs were pruned to save disk space. Its result is kept."
_PRUNE_AT_ONCE = 2000
# As `Replay.dumps` writes them. No text in a replay holds these: its quotation marks are escaped.
_GAMES_START = ',"games":['
_GAME_START = '{"deal":'


def compress(result: MatchResult) -> tuple[bytes, list[bytes]]:
    return (
        zlib.compress(result.replay.dumps().encode()),
        [zlib.compress(report.to_json().encode()) for report in result.reports],
    )


def store_recording(session: Session, match: Match, replay: bytes, reports: list[bytes]) -> None:
    size = len(replay)
    for participant, report in zip(match.participants, reports, strict=True):
        owner = participant.version.bot.owner
        if owner and not owner.deleted:
            session.add(Report(participant_id=participant.id, data=report))
            size += len(report)
    prunable = match.kind != "tournament"
    session.add(Recording(match_id=match.id, prunable=prunable, size=size, data=replay))


def has_recording(session: Session, match: Match) -> bool:
    return session.scalar(select(Recording.size).where(Recording.match_id == match.id)) is not None


@dataclass(frozen=True)
class StoredReplay:
    """A replay's text, cut where its games begin, so that only what is needed gets parsed.

    Parsing whole replays with `json` doubles the cost of an archive, and makes a game's page in a
    match of 2,000 games five times as slow as in one of 100.
    """

    head: str
    games: str

    def dumps(self) -> str:
        return self.head + self.games

    def first_games(self, count: int) -> "StoredReplay":
        games = self.games.removesuffix("]}\n").split(_GAME_START, count + 1)[: count + 1]
        return StoredReplay(self.head, _GAME_START.join(games).removesuffix(",") + "]}\n")

    def game(self, number: int) -> Replay:
        """Make a replay of one game alone. Games count from 1."""
        games = self.games.removesuffix("]}\n").split(_GAME_START, number + 1)
        return Replay.loads(f"{self.head}{_GAME_START}{games[number].removesuffix(',')}]}}")


def stored_replay(session: Session, match_id: int, names: Sequence[str]) -> StoredReplay:
    """Load a replay and fill in the names. None are stored, so a deleted account leaves none."""
    data = session.scalar(select(Recording.data).where(Recording.match_id == match_id))
    if data is None:
        raise Gone(_PRUNED)
    text, _, games = zlib.decompress(data).decode().partition(_GAMES_START)
    head = json.loads(text + "}")
    for player, name in zip(head["players"], names, strict=True):
        player["name"] = replace_surrogates(name)
    return StoredReplay(json.dumps(head, separators=(",", ":"))[:-1] + _GAMES_START, games)


def public_replay(session: Session, match: Match) -> StoredReplay:
    _require_finished(match)
    return stored_replay(session, match.id, [seat.version.label for seat in match.participants])


def load_replay(session: Session, match: Match) -> Replay:
    return Replay.loads(public_replay(session, match).dumps())


def load_game(session: Session, match: Match, number: int) -> tuple[Replay, GameRecord]:
    """A public replay that holds only the game of this number, from 1, and that game."""
    stored = public_replay(session, match)
    if not 1 <= number <= match.games:
        raise NotFound(f"This match has the games 1 to {match.games}.")
    replay = stored.game(number)
    return replay, replay.games[0]


def load_reports(session: Session, match: Match, reader: User | None) -> dict[int, BotReport]:
    """The reports that this user may read, by the participant's position."""
    positions = {p.id: p.position for p in match.participants if p.version.bot.is_open_to(reader)}
    rows = session.scalars(select(Report).where(Report.participant_id.in_(positions)))
    return {
        positions[row.participant_id]: BotReport.from_json(zlib.decompress(row.data))
        for row in rows
    }


def require_reports(session: Session, match: Match, reader: User) -> dict[int, BotReport]:
    """Load the reports that this user may read, or raise an error that says why there are none."""
    if not any(p.version.bot.is_open_to(reader) for p in match.participants):
        raise Forbidden("Only its owner can read a bot's logs, and none of yours played here.")
    _require_finished(match)
    if not has_recording(session, match):
        raise Gone(_PRUNED)
    return load_reports(session, match, reader)


def prune_recordings(session: Session, budget: int) -> int:
    """Delete the oldest ladder and challenge recordings beyond `budget` bytes; say how many."""
    prunable = Recording.prunable.is_(True)
    excess = (session.scalar(select(func.sum(Recording.size)).where(prunable)) or 0) - budget
    oldest = select(Recording.match_id, Recording.size).where(prunable).order_by(Recording.match_id)
    doomed = []
    for match_id, size in session.execute(oldest.limit(_PRUNE_AT_ONCE)).all():
        if excess <= 0:
            break
        doomed.append(match_id)
        excess -= size
    seats = select(Participant.id).where(Participant.match_id.in_(doomed))
    session.execute(delete(Report).where(Report.participant_id.in_(seats)))
    session.execute(delete(Recording).where(Recording.match_id.in_(doomed)))
    return len(doomed)


def _require_finished(match: Match) -> None:
    if match.status == "failed":
        raise Conflict(f"This match failed, so it has no replay: {match.failure}")
    if match.status != "finished":
        raise Conflict(f"This match is {match.status}. Nothing of it is shown until it ends.")
