"""house:greedy. It is 1500 on every ladder, so any change to its play would move all ratings."""

from raurau.bot import Bot
from raurau.moves import Draw, LayOff, Meld, Move, Play, Take
from raurau.view import View

# A take counts as worse than a draw, or two greedy bots could hand one card back and forth.
_SHED: dict[type[Move], int] = {Play: 1, LayOff: 1, Draw: -1, Take: -2}


class GreedyBot(Bot):
    """Sheds the most cards now, and leaves ties to chance."""

    def choose(self, view: View) -> Move:
        shed = [
            len(move.cards) if isinstance(move, Meld) else _SHED.get(type(move), 0)
            for move in view.legal_moves
        ]
        most = max(shed)
        # Sorted, and picked with random(), so that neither the engine's order of moves nor a new
        # Python changes the choice.
        best = sorted(
            (m for m, n in zip(view.legal_moves, shed, strict=True) if n == most), key=str
        )
        return best[int(self.rng.random() * len(best))]
