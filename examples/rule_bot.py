"""A rule-based bot: it goes down a list of rules, and follows the first that applies."""

from collections import Counter

from raurau import Bot, Draw, LayOff, Meld, Move, Play, Take, View, melds_in


class RuleBot(Bot):
    def choose(self, view: View) -> Move:
        for rule in (lay_a_meld, take_for_a_meld, play_a_card, lay_off, play_a_jack, draw):
            if move := rule(view):
                self.note(rule.__name__)  # you will see this beside the move in the replay
                return move
        return view.legal_moves[0]


def lay_a_meld(view: View) -> Move | None:
    melds = [move for move in view.legal_moves if isinstance(move, Meld)]
    return max(melds, key=lambda meld: len(meld.cards), default=None)


def take_for_a_meld(view: View) -> Move | None:
    """One card in and three out is better than playing one."""
    if Take() not in view.legal_moves or view.romme_done:
        return None
    return Take() if melds_in([*view.hand, view.top]) else None


def play_a_card(view: View) -> Move | None:
    """Stay in the longest suit, so that there is a card to play next time."""
    plays = [move for move in view.legal_moves if isinstance(move, Play) and not move.wish]
    lengths = suit_lengths(view)
    return max(plays, key=lambda play: lengths[play.card.suit], default=None)


def lay_off(view: View) -> Move | None:
    return next((move for move in view.legal_moves if isinstance(move, LayOff)), None)


def play_a_jack(view: View) -> Move | None:
    """A Jack goes on almost anything, so it waits until nothing else does."""
    plays = [move for move in view.legal_moves if isinstance(move, Play) and move.wish]
    lengths = suit_lengths(view)
    return max(plays, key=lambda play: lengths[play.wish], default=None)


def draw(view: View) -> Move | None:
    return Draw() if Draw() in view.legal_moves else None


def suit_lengths(view: View) -> Counter:
    return Counter(card.suit for card in view.hand if card.rank != view.rules.wish)
