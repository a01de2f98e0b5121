"""A visitor's finished game as a record, for the viewer and its review."""

from dataclasses import dataclass, field
from typing import Any

from raurau import Game, GameRecord, Replay
from raurau.replay import Player
from raurau_platform.core.errors import Conflict
from raurau_platform.practice.models import PracticeGame
from raurau_platform.practice.screen import seat_names
from raurau_platform.practice.table import PracticeTable

# The viewer speaks in the third person.
_VISITOR = "Player"


@dataclass(frozen=True, kw_only=True)
class RecordFromPosition(GameRecord):
    position: dict[str, Any]
    seed: bytes = field(repr=False)

    def start(self) -> Game:
        return Game.from_position(self.position, self.seed)


def finished_replay(game: PracticeGame) -> Replay:
    """It shows every card, so there is none before the end."""
    if not game.is_over:
        raise Conflict("This game is not over. Its review shows every card, so play it out first.")
    table = PracticeTable(game.position, game.seed, game.seat, game.level, game.moves)
    rules, names = table.game.rules, seat_names(table)
    names[game.seat] = _VISITOR
    record = RecordFromPosition(
        rules=rules,
        deal=0,
        seating=tuple(range(rules.players)),
        shuffles=(),
        moves=tuple(move for move, _ in game.moves),
        places=tuple(table.game.places()),
        missed_calls=tuple(number for number, (_, call) in enumerate(game.moves) if not call),
        position=game.position,
        seed=game.seed,
    )
    return Replay(rules, tuple(Player(name, b"") for name in names), (record,))
