"""house:master"""

from raurau import Move, View
from raurau.house import ExpertBot

from .judge import Judge


class MasterBot(ExpertBot):
    """Tries every way to spend its turn, and has a net trained by self-play value the outcomes."""

    def __init__(self) -> None:
        self._judge = Judge()

    def choose(self, view: View) -> Move:
        if view.rules.decks > 1:  # the nets know one deck
            return super().choose(view)
        if len(view.legal_moves) == 1 or view.asking is not None:
            return view.legal_moves[0]
        return self._judge.best_move(view)
