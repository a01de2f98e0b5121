"""A searcher: it plays each move out on many deals of the unseen cards, and makes the best."""

import time

from raurau import Move, View, sim
from raurau.house import CarefulBot

FIRST_ROUND = 64  # playouts of each move
MOST_PLAYOUTS = 4096  # of one move; this ends the search when there is no clock
SLOW_PLAYOUT = 0.00001  # seconds for one, on a slow machine
RESERVE = 0.08  # seconds that are never spent, for pauses that the bot cannot foresee


class MonteCarloBot(CarefulBot):
    def choose(self, view: View) -> Move:
        # Spending a share of what is left can never use it up, however long the game goes on.
        seconds = (view.time_left - RESERVE) / 5
        # With several decks the playouts run in Python, and so few are worse than none.
        if view.rules.decks > 1 or seconds < len(view.legal_moves) * FIRST_ROUND * SLOW_PLAYOUT:
            return super().choose(view)
        return self.search(view, seconds)

    def search(self, view: View, seconds: float) -> Move:
        """Each round doubles the playouts, and drops the moves that are clearly behind."""
        # Wall time runs at least as fast as CPU time, so it is safe under either clock.
        began = time.perf_counter()
        totals, played = dict.fromkeys(view.legal_moves, 0.0), 0
        while len(totals) > 1 and played < MOST_PLAYOUTS:
            n = played or FIRST_ROUND
            for move, score in sim.playouts(view, totals, n, seed=self.rng).items():
                totals[move] += n * score
            played += n
            # Luck moves the gap between two totals by about half the root of their playouts.
            bar = max(totals.values()) - 1.5 * played**0.5
            totals = {move: total for move, total in totals.items() if total >= bar}
            if 2 * (time.perf_counter() - began) > seconds:  # no time for another round
                break
        best = max(totals, key=totals.get)
        if played:
            self.note(f"scores {totals[best] / played:.0%} in {played} playouts")
        return best
