"""A visitor's finished game as a record, for the viewer and its review."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from raurau import Game, GameRecord, Move, Replay
from raurau.record import Step
from raurau.replay import Player
from raurau_platform.core.errors import Conflict
from raurau_platform.practice.models import PracticeGame
from raurau_platform.practice.screen import player_names, seating
from raurau_platform.practice.table import PracticeTable

# The viewer speaks in the third person.
_VISITOR = "Player"


@dataclass(frozen=True, kw_only=True)
class RecordFromPosition(GameRecord):
    """A record that begins at any position, with a seed in place of recorded shuffles."""

    position: dict[str, Any]
    seed: bytes = field(repr=False)

    def start(self) -> Game:
        return Game.from_position(self.position, self.seed)

    def steps(self) -> Iterator[Step]:
        game = self.start()
        for number, text in enumerate(self.moves):
            seat, move, told = game.to_move or 0, Move.parse(text), len(game.history)
            game.apply(move, call=number not in self.missed_calls)
            yield Step(number, seat, move, game.history[told:], game.clone())


def finished_replay(game: PracticeGame) -> Replay:
    """Make a replay of a visitor's game. It shows every card, so the game must be over."""
    if not game.is_over:
        raise Conflict("This game is not over. Its review shows every card, so play it out first.")
    table = PracticeTable(game.position, game.seed, game.seat, game.level, game.moves)
    rules, names = table.game.rules, player_names(table, _VISITOR)
    record = RecordFromPosition(
        rules=rules,
        deal=0,
        seating=seating(table),
        shuffles=(),
        moves=tuple(move for move, _ in game.moves),
        places=tuple(table.game.places()),
        missed_calls=tuple(number for number, (_, call) in enumerate(game.moves) if not call),
        position=game.position,
        seed=game.seed,
    )
    return Replay(rules, tuple(Player(name, b"") for name in names), (record,))
