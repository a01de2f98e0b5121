"""Starting, keeping and dropping visitors' games."""

import secrets
from datetime import timedelta
from itertools import islice
from typing import Any

from sqlalchemy import ColumnExpressionArgument, delete, func, select
from sqlalchemy.orm import Session

from raurau import Game, GameRecord, Move, Rules
from raurau.seeds import make_key
from raurau_platform.core.errors import Conflict, NotFound, Refused
from raurau_platform.practice import coach
from raurau_platform.practice.models import PracticeGame
from raurau_platform.practice.opponents import LEVELS
from raurau_platform.practice.screen import screen
from raurau_platform.practice.table import PracticeTable
from raurau_platform.storage.columns import now
from raurau_platform.storage.database import lock

OPPONENTS = (1, 2, 3)
GAMES_PER_VISITOR = 5
GAMES_IN_ALL = 2000
KEPT_FOR = timedelta(days=7)
KEPT_WHEN_FULL = timedelta(minutes=30)
# Finished games are counted apart, so that playing on does not break a link that was passed on.
FINISHED_PER_VISITOR = 50
FINISHED_IN_ALL = 5000
FINISHED_KEPT_FOR = timedelta(days=90)


def deal(session: Session, visitor: str, level: str, opponents: int) -> PracticeGame:
    if level not in LEVELS or opponents not in OPPONENTS:
        raise Refused(f"Choose 1 to {OPPONENTS[-1]} bots, and one of: {', '.join(LEVELS)}.")
    return _start(session, visitor, Game(Rules(players=opponents + 1)), 0, level)


def take_over(
    session: Session, visitor: str, record: GameRecord, move: int, seat: int
) -> PracticeGame:
    """Start a game from a recorded one, with the visitor on `seat` after `move` moves."""
    if not 0 <= move <= len(record.moves):
        raise Refused(f"That game has the moves 0 to {len(record.moves)}.")
    game = next(islice(record.steps(), move - 1, None)).game if move else record.start()
    if game.is_over:
        raise Refused("That game is over by then. Go back a move or more.")
    if seat not in range(record.rules.players) or seat in game.view(seat).finished:
        raise Refused("That seat is not in the game at that move.")
    return _start(session, visitor, game, seat, "medium")


def find(session: Session, visitor: str, game_id: str) -> PracticeGame:
    game = session.get(PracticeGame, game_id)
    if game is None or game.visitor != visitor:
        raise NotFound(
            "This game is being played in another browser, or is no longer kept. "
            "You can deal a new one under Play."
        )
    return game


def find_to_watch(session: Session, visitor: str, game_id: str) -> PracticeGame:
    """Like `find`, but a finished game is open to whoever has its id, which cannot be guessed."""
    game = session.get(PracticeGame, game_id)
    return game if game and game.is_over else find(session, visitor, game_id)


def unfinished(session: Session, visitor: str) -> PracticeGame | None:
    own = select(PracticeGame).filter_by(visitor=visitor, is_over=False)
    return session.scalar(own.order_by(PracticeGame.played_at.desc()).limit(1))


def show(game: PracticeGame) -> dict[str, Any]:
    return {**screen(_table(game)), "version": game.version}


def play(
    session: Session, game: PracticeGame, version: int, move: str, call: bool
) -> dict[str, Any]:
    """Make a move that was chosen at `version`, or leave the game as it is and say why not."""
    session.refresh(game, with_for_update=True)
    table = _table(game)
    if version + 1 == game.version and table.rewind_if_last(move, call):
        return {**screen(table), "version": game.version}  # its first answer was lost
    if version != game.version:
        return {**show(game), "refusal": "The game went on in another tab. This is how it stands."}
    try:
        table.play(Move.parse(move), call)
    except ValueError as refusal:
        return {**show(game), "refusal": coach.as_sentence(refusal)}
    game.moves, game.is_over = table.moves, table.game.is_over
    game.version, game.played_at = version + 1, now()
    return {**screen(table), "version": game.version}


def _table(game: PracticeGame) -> PracticeTable:
    return PracticeTable(game.position, game.seed, game.seat, game.level, game.moves)


def _start(session: Session, visitor: str, start: Game, seat: int, level: str) -> PracticeGame:
    _delete_old_games(session, visitor)
    game = PracticeGame(
        id=secrets.token_hex(8),
        visitor=visitor,
        level=level,
        seat=seat,
        position=start.position(),
        seed=make_key(),
        moves=[],
    )
    table = _table(game)
    table.let_bots_play()
    game.moves, game.is_over = table.moves, table.game.is_over
    session.add(game)
    return game


def _delete_old_games(session: Session, visitor: str) -> None:
    """Make room for a new game. One that somebody else is still playing is never deleted."""
    lock(session, "practice")
    over, own = PracticeGame.is_over, PracticeGame.visitor == visitor
    _keep_latest(session, FINISHED_PER_VISITOR, over, own)
    _keep_latest(session, FINISHED_IN_ALL, over)
    _delete_idle(session, FINISHED_KEPT_FOR, over)
    _keep_latest(session, GAMES_PER_VISITOR - 1, ~over, own)
    for age in (KEPT_FOR, KEPT_WHEN_FULL):
        _delete_idle(session, age, ~over)
        if session.scalars(select(func.count(PracticeGame.id)).where(~over)).one() < GAMES_IN_ALL:
            return
    raise Conflict("Every table is taken just now. Try again in a few minutes.")


def _keep_latest(session: Session, count: int, *among: ColumnExpressionArgument[bool]) -> None:
    ids = select(PracticeGame.id).where(*among).order_by(PracticeGame.played_at.desc())
    session.execute(delete(PracticeGame).where(PracticeGame.id.in_(ids.offset(count))))


def _delete_idle(session: Session, age: timedelta, among: ColumnExpressionArgument[bool]) -> None:
    session.execute(delete(PracticeGame).where(among, PracticeGame.played_at < now() - age))
