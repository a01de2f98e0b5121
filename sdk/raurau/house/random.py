"""house:random"""

from raurau.bot import Bot
from raurau.moves import Move
from raurau.view import View


class RandomBot(Bot):
    """Makes any legal move."""

    def choose(self, view: View) -> Move:
        return self.rng.choice(view.legal_moves)
