"""A visitor's game on a local arena."""

from raurau_platform.practice.models import PracticeGame
from raurau_platform.practice.table import PracticeTable


def play_out(arena, game_id):
    """Finish a game with the visitor's first legal moves."""
    with arena.write() as session:
        game = session.get(PracticeGame, game_id)
        table = PracticeTable(game.position, game.seed, game.seat, game.level, game.moves)
        while not table.game.is_over:
            table.play(table.view.legal_moves[0], call=True)
        game.moves, game.is_over = table.moves, True
