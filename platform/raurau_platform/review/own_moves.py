from collections.abc import Iterator

from raurau import Game, GameRecord
from raurau.record import Step


def own_moves(record: GameRecord) -> Iterator[tuple[Game, Step]]:
    """Each move with the position before it, except those of a stand-in after a forfeit."""
    game, forfeits = record.start(), {forfeit.seat: forfeit.move for forfeit in record.forfeits}
    for step in record.steps():
        if step.number < forfeits.get(step.seat, len(record.moves)):
            yield game, step
        game = step.game
