"""A searcher: it plays each move out on many deals of the unseen cards, and makes the best."""

import time

from raurau import Move, View, sim
from raurau.house import CarefulBot

FEWEST_PLAYOUTS = 16  # of each move; fewer are worse than no search
FIRST_ROUND = 64  # playouts of each move, if there is time for them
MOST_PLAYOUTS = 4096  # of one move; this ends the search when there is no clock
SLOW_PLAYOUT = 0.00001  # seconds for one with one deck, on a slow machine


class MonteCarloBot(CarefulBot):
    reserve = None  # seconds that are never spent, for pauses that the bot cannot foresee

    def choose(self, view: View) -> Move:
        if self.reserve is None:
            self.reserve = min(view.time_left / 3, 0.08)  # a share of whatever clock it has
        # Spending a share of what is left can never use it up, however long the game goes on.
        seconds = (view.time_left - self.reserve) / 5
        one_of_each = len(view.legal_moves) * SLOW_PLAYOUT * view.rules.decks
        first_round = int(min(seconds / one_of_each, FIRST_ROUND))
        if first_round < FEWEST_PLAYOUTS:
            return super().choose(view)
        return self.search(view, seconds, first_round)

    def search(self, view: View, seconds: float, first_round: int) -> Move:
        """Each round doubles the playouts, and drops the moves that are clearly behind."""
        # Wall time runs at least as fast as CPU time, so it is safe under either clock.
        began = time.perf_counter()
        totals, played = dict.fromkeys(view.legal_moves, 0.0), 0
        while len(totals) > 1 and played < MOST_PLAYOUTS:
            n = played or first_round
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
