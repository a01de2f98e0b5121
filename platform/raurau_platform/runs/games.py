"""A run's stored games, its score, and how it compares with the run before."""

import json
import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass
from itertools import zip_longest
from typing import Literal

from sqlalchemy import select
from sqlalchemy.orm import Session

from raurau import Replay
from raurau.bot import score_of
from raurau.record import move_number
from raurau.replay import Player
from raurau.seeds import player_key
from raurau_platform.core.errors import NotFound
from raurau_platform.runs.models import Run, RunGame
from raurau_platform.runs.playing import DRAFT, Played
from raurau_platform.stats.scores import Points, Score
from raurau_sandbox import Remark

# Characters of prints and notes that a run keeps. The game with a fault keeps its own besides.
_MAX_LOG_SIZE = 1_000_000
_LOG_IS_FULL = Remark(0, log="[The prints and notes of this run are full. The rest is left out.]")


def game_rows(session: Session, run: Run, games: Sequence[Played]) -> tuple[list[RunGame], int]:
    """The rows for some new games, and the size of the run's log with them. It only reads."""
    numbers = [game.number for game in games]
    earlier = select(RunGame.number, RunGame.data).filter_by(run_id=run.previous_id)
    before = dict(session.execute(earlier.where(RunGame.number.in_(numbers))).all())
    names = ["Your draft", *[run.opponent.label] * (run.rules.players - 1)]
    players = tuple(Player(name, player_key(run.key, n)) for n, name in enumerate(names))
    rows, log_size = [], run.log_size
    for game in games:
        remarks = game.remarks
        log_size += sum(len(remark.log) + len(remark.note) for remark in remarks)
        if log_size > _MAX_LOG_SIZE and not any(remark.fault for remark in remarks):
            remarks = (_LOG_IS_FULL,)
        replay = Replay(run.rules, players, (game.record,)).dumps()
        row = RunGame(run_id=run.id, number=game.number)
        row.score = score_of(game.record.player_places(), DRAFT)
        row.data = zlib.compress(json.dumps([replay, list(map(astuple, remarks))]).encode())
        if game.number in before:
            old_moves = unpack_game(before[game.number])[0].games[0].moves
            row.differs_at = _first_difference(old_moves, game.record.moves)
        rows.append(row)
    return rows, log_size


def load_game(session: Session, run: Run, number: int) -> tuple[Replay, list[Remark]]:
    """A replay of one game alone, and the draft's prints and notes in it."""
    data = session.scalar(select(RunGame.data).filter_by(run_id=run.id, number=number))
    if data is None:
        raise NotFound("This run has no such game.")
    return unpack_game(data)


def games_of(session: Session, run_id: int | None) -> list[RunGame]:
    return list(session.scalars(select(RunGame).filter_by(run_id=run_id).order_by(RunGame.number)))


def by_deal(scores: Mapping[int, float], players: int) -> list[Points]:
    """Group scores, given by the number of their game."""
    deals = defaultdict(list)
    for number, score in scores.items():
        deals[(number - 1) // players].append(score)
    return list(map(tuple, deals.values()))


def points_of(run: Run, games: Sequence[RunGame]) -> list[Points]:
    return by_deal({game.number: game.score for game in games}, run.rules.players)


@dataclass(frozen=True)
class Change:
    """How a run differs from the one before, over the games that both played."""

    verdict: Literal["same", "better", "worse", "may be luck"]
    games: int
    changed_games: int
    gain: float
    low: float
    high: float


def change_of(session: Session, run: Run, games: Sequence[RunGame]) -> Change | None:
    before = {game.number: game.score for game in games_of(session, run.previous_id)}
    shared = [game for game in games if game.number in before]
    if not shared or run.fault:
        return None
    # Each game's gain, moved onto the scale of a score: 0.5 is no change. Luck that both runs
    # had cancels, so this is far sharper than comparing the two intervals.
    gains = {game.number: (1 + game.score - before[game.number]) / 2 for game in shared}
    score = Score.of(by_deal(gains, run.rules.players))
    gain, low, high = (2 * share - 1 for share in (score.mean, *score.interval()))
    changed = sum(game.differs_at is not None for game in shared)
    return Change(
        "same" if not changed else "better" if low > 0 else "worse" if high < 0 else "may be luck",
        len(shared),
        changed,
        gain,
        low,
        high,
    )


def unpack_game(data: bytes) -> tuple[Replay, list[Remark]]:
    replay, remarks = json.loads(zlib.decompress(data))
    return Replay.loads(replay), [Remark(*row) for row in remarks]


def _first_difference(old: Sequence[str], new: Sequence[str]) -> int | None:
    pairs = enumerate(zip_longest(old, new))
    return next((move_number(made) for made, (was, now) in pairs if was != now), None)
