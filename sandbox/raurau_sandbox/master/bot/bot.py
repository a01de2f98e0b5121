"""house:master"""

import math

from raurau import Bot, Move, Param, View
from raurau.house import CarefulBot

from .judge import Judge

# The search counts its work and never reads a clock, so seeded games repeat. These amounts take
# under a quarter of the usual clock on a fast core, and so under half on one that is half as fast.
_WORK_PER_GAME = 1_800_000
_WORK_PER_DECISION = 100_000
_USUAL_SECONDS_PER_GAME = 0.25
# What easy decisions save goes to hard ones, but each gets at most this share of it.
_SHARE_OF_SAVINGS = 1 / 16
# With less time left than this, even the net may be too slow to finish a long game.
_LAST_SECONDS = 0.02


class MasterBot(Bot):
    """A net trained by self-play proposes a few moves, and each is played on for some turns."""

    effort = Param(1.0, 0, 1)
    """How much of its usual search it does. With 0, it plays by the net alone."""

    def __init__(self) -> None:
        self._judge, self._in_a_hurry = Judge(), CarefulBot()
        self._budget_for(math.inf)

    def on_game_start(self, view: View) -> None:
        self._budget_for(view.time_left)

    def _budget_for(self, seconds: float) -> None:
        """Begin a game. Its seconds are the one term of the clock that a bot is told exactly."""
        self._pace = self.effort * min(seconds / _USUAL_SECONDS_PER_GAME, 1)
        self._savings = self._pace * _WORK_PER_GAME
        self._reserve = seconds / 2

    def choose(self, view: View) -> Move:
        if len(view.legal_moves) == 1 or view.asking is not None:
            return view.legal_moves[0]
        # Only a clock that adds little for each decision, or a very slow core, gets to the reserve.
        if view.time_left < min(self._reserve, _LAST_SECONDS):
            return self._in_a_hurry.choose(view)
        self._savings += self._pace * _WORK_PER_DECISION
        allowed = 0 if view.time_left < self._reserve else self._savings * _SHARE_OF_SAVINGS
        move, work = self._judge.search(view, int(allowed))
        self._savings -= work
        return move
