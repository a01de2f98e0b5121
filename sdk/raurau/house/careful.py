"""house:careful"""

from raurau.bot import Bot
from raurau.cards import Card
from raurau.melds import melds_in
from raurau.moves import Draw, LayOff, Meld, Move, Play, Take
from raurau.view import View


class CarefulBot(Bot):
    """Keeps its Jacks, follows its long suit, and takes a card that completes a meld."""

    def choose(self, view: View) -> Move:
        return max(view.legal_moves, key=lambda move: _worth(move, view))


def _worth(move: Move, view: View) -> float:
    match move:
        case Meld(cards):
            return _romme_worth(len(cards), view)
        case LayOff(card):
            return 1 if card.rank == view.rules.wish else _romme_worth(1, view)
        case Play(card, str(wish)):
            return 2 + _suit_length(wish, card, view) / 100
        case Play(card):
            return 10 + _suit_length(card.suit, card, view) / 100
        case Take():
            return 15 if _top_completes_a_meld(view) else -2
        case Draw():
            return -1
    return 0


def _romme_worth(cards: int, view: View) -> float:
    # Laying the last cards before the Mau-Mau move means picking one up again.
    if cards == len(view.hand) and not view.maumau_done:
        return 1
    return 20 + cards if cards > 1 else 12


def _suit_length(suit: str, played: Card, view: View) -> int:
    return sum(c.suit == suit and c != played and c.rank != view.rules.wish for c in view.hand)


def _top_completes_a_meld(view: View) -> bool:
    if view.romme_done or view.top is None:
        return False
    return any(view.top in meld for meld in melds_in([*view.hand, view.top]))
