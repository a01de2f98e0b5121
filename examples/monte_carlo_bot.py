"""A searcher: it deals the unseen cards many times, and plays each move a little way on."""

import time
from functools import cache

from raurau import Bot, Draw, Game, LayOff, Meld, Move, Play, Take, View, melds_in

DEPTH = 10  # moves played after the one that is tried
MOST_MOVES = 5
MOST_SAMPLES = 40  # this ends the search when there is no clock
RESERVE = 0.08  # seconds that are never spent, for pauses that the bot cannot foresee


class MonteCarloBot(Bot):
    def choose(self, view: View) -> Move:
        # Spending a share of what is left can never use it up, however long the game goes on.
        # Wall time runs at least as fast as CPU time, so it is safe under either clock.
        deadline = time.perf_counter() + (view.time_left - RESERVE) / 6
        moves = candidates(view)
        # A head start for the rule of thumb, which a few noisy samples should not overturn.
        totals = [urge(move, view.rules.wish) / 10 for move in moves]
        for _ in range(MOST_SAMPLES if len(moves) > 1 else 0):
            if time.perf_counter() > deadline:
                break
            # Every move meets the same cards, so luck cancels out.
            sample = view.sample(self.rng)
            for number, move in enumerate(moves):
                totals[number] += play_on(sample.clone(), move, view.seat)
        return moves[totals.index(max(totals))]


def candidates(view: View) -> list[Move]:
    """The moves worth a search: those that shed cards, and a take that makes a meld."""
    moves = [move for move in view.legal_moves if isinstance(move, Play | Meld | LayOff)]
    moves.sort(key=lambda move: urge(move, view.rules.wish), reverse=True)
    if Take() in view.legal_moves and any(view.top in m for m in melds_in([*view.hand, view.top])):
        moves.insert(0, Take())
    return moves[:MOST_MOVES] or [max(view.legal_moves, key=lambda move: urge(move, None))]


@cache
def urge(move: Move, jack: str | None) -> float:
    """A rule of thumb. It is asked for every move of every playout, so it is cached."""
    match move:
        case Meld(cards):
            return len(cards)
        case Play(card) | LayOff(card):
            return 0.5 if card.rank == jack else 1
        case Draw():
            return -1
        case Take():
            return -2
    return 0


def play_on(game: Game, move: Move, seat: int) -> float:
    """How well the seat stands a few moves after this one, from 0 to 1."""
    jack = game.rules.wish
    game.apply(move)
    for _ in range(DEPTH):
        if game.is_over:
            break
        game.apply(max(game.legal_moves(), key=lambda move: urge(move, jack)))
    view = game.view(seat)
    mine = len(view.hand) - 0.7 * sum(card.rank == jack for card in view.hand)
    others = [size for other, size in enumerate(view.hand_sizes) if other != seat]
    return sum(size / (size + mine) if size else 0 for size in others) / len(others)
