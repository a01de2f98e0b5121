"""A bot with five weights, for tune_recovery.py. Its defaults are sound ones."""

from raurau import Bot, Draw, LayOff, Meld, Move, Param, Play, Take, View, melds_in


class Tunable(Bot):
    jack = Param(-8.0, -20, 20)
    long_suit = Param(1.0, -3, 3)
    meld = Param(12.0, -30, 30)
    lay_off = Param(2.0, -20, 20)
    take = Param(5.0, -30, 30)

    def choose(self, view: View) -> Move:
        return max(view.legal_moves, key=lambda move: self.worth(move, view))

    def worth(self, move: Move, view: View) -> float:
        match move:
            case Meld(cards):
                return 10 + self.meld + len(cards)
            case LayOff(card):
                return 10 + (self.jack if card.rank == "J" else self.lay_off)
            case Play(card, wish):
                same = sum(other.suit == (wish or card.suit) for other in view.hand)
                return 10 + (self.jack if wish else 0) + self.long_suit * same / 4
            case Take() if view.top and not view.romme_done:
                completes = any(view.top in meld for meld in melds_in([*view.hand, view.top]))
                return 10 + self.take if completes else -50
            case Take():
                return -50
            case Draw():
                return -15
        return 0
