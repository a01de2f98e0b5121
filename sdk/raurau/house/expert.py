"""house:expert

It lists every way to spend the turn, describes each by a few dozen numbers, and takes the one with
the highest weighted sum. tools/tune_expert.py finds the weights by self-play.
"""

from collections.abc import Iterator
from operator import mul

from raurau.bot import Bot
from raurau.house.expert_features import Situation
from raurau.house.expert_weights import WEIGHTS
from raurau.moves import End, LayOff, Meld, Move
from raurau.view import View

DUEL_WEIGHTS, TABLE_WEIGHTS = zip(*WEIGHTS.values(), strict=True)


class ExpertBot(Bot):
    """Plans both moves of a turn together, counts cards, and watches what the next seat lacks."""

    def choose(self, view: View) -> Move:
        if len(view.legal_moves) == 1 or view.asking is not None:
            return view.legal_moves[0]
        weights = DUEL_WEIGHTS if is_duel(view) else TABLE_WEIGHTS
        return max(plans(view), key=lambda plan: sum(map(mul, weights, plan[1])))[0]


def is_duel(view: View) -> bool:
    return view.rules.players - len(view.finished) == 2


def plans(view: View) -> Iterator[tuple[Move, list[float]]]:
    """Each way to spend what is left of the turn: its first move, and its features.

    The Mau-Mau move comes first, since it can only add to the choice of Rommé moves.
    """
    situation = Situation(view)
    for move in view.legal_moves:
        if view.maumau_done:
            romme = None if isinstance(move, End) else move
            yield move, situation.features(None, situation.hand, romme)
        elif not isinstance(move, Meld | LayOff):
            hand = situation.hand_after(move)
            yield move, situation.features(move, hand, None)
            for romme in situation.romme_moves(hand):
                yield move, situation.features(move, hand, romme)
