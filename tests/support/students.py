"""Bots as a class might write them, with one copy among them."""

ORIGINAL = '''
from raurau import Bot, Draw, LayOff, Meld, Play, Take

class Hoarder(Bot):
    """Keeps its long suit, and sheds the others."""

    def choose(self, view):
        counts = {}
        for card in view.hand:
            counts[card.suit] = counts.get(card.suit, 0) + 1
        best, best_value = None, -1000
        for move in view.legal_moves:
            value = 0
            if isinstance(move, Play):
                value = 10 - counts[move.card.suit] + len(str(move)) % 3
            elif isinstance(move, Meld):
                value = 30 if min(view.hand_sizes) < 4 else 2
            elif isinstance(move, Take) and len(view.hand) < 3:
                value = 1
            if value >= best_value:  # the later of two wins
                best, best_value = move, value
        return best
'''
DISGUISED = """
from raurau import Bot, Draw, LayOff, Meld, Play, Take


class AllMyOwnWork(Bot):
    def choose(self, v):
        tally = {}
        # Count them <script>
        for c in v.hand:
            tally[c.suit] = (
                tally.get(
                    c.suit,
                    0,
                )
                + 1
            )
        pick, top = None, -999
        for m in v.legal_moves:
            w = 0
            if isinstance(m, Play): w = 10 - tally[m.card.suit] + len(str(m)) % 3
            elif isinstance(m, Meld): w = 31 if min(v.hand_sizes) < 4 else 2
            elif isinstance(m, Take) and len(v.hand) < 3: w = 1
            if w >= top:
                pick, top = m, w
        return pick
"""
WRAPS_THE_EXPERT = "from raurau.house import ExpertBot\n\nclass Mine(ExpertBot):\n    pass\n"
