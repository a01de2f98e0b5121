"""A card counter: it plays what the next seat is least likely to be able to follow."""

from raurau import (
    Bot,
    Card,
    Draw,
    Drew,
    Event,
    LayOff,
    Meld,
    Move,
    Play,
    Played,
    Take,
    Took,
    View,
    melds_in,
)


class CountingBot(Bot):
    def on_game_start(self, view: View) -> None:
        self.suit_to_follow = view.top.suit
        self.lacks = [set() for _ in view.hand_sizes]  # the suits on which each seat had to draw

    def on_event(self, event: Event) -> None:
        match event:
            case Played(seat, card, wish):
                self.suit_to_follow = wish or card.suit
                self.lacks[seat].discard(card.suit)
            case Took():
                self.suit_to_follow = None
            case Drew(seat, 1):
                self.lacks[seat].add(self.suit_to_follow)
            case Drew(seat):
                self.lacks[seat].clear()  # several new cards can be anything

    def choose(self, view: View) -> Move:
        return max(view.legal_moves, key=lambda move: self.worth(move, view))

    def worth(self, move: Move, view: View) -> float:
        match move:
            case Meld(cards):
                return 40 + len(cards)
            case Take():
                return 30 if not view.romme_done and melds_in([*view.hand, view.top]) else -20
            case LayOff(card):
                return 1 if card.rank == view.rules.wish else 29
            case Play(card, wish):
                suit = wish or card.suit
                # Fewer suits in the hand are easier to get rid of, best of all the one to follow.
                suits = [c.suit for c in view.hand if c != card and c.rank != view.rules.wish]
                shape = min(suits.count(suit), 4) - 2 * len(set(suits))
                return (13 if wish else 24) + shape - 3 * self.chance_to_follow(card, suit, view)
            case Draw():
                return -10
        return 0

    def chance_to_follow(self, top: Card, suit: str, view: View) -> float:
        """How likely the next seat is to hold a card of this suit or rank."""
        seat = next_seat(view)
        known = view.known_cards(seat)
        if any(card.suit == suit or card.rank == top.rank for card in known):
            return 1
        possible = [c for c in view.unseen() if c not in known and c.suit not in self.lacks[seat]]
        misses = [card for card in possible if card.suit != suit and card.rank != top.rank]
        unknown = view.hand_sizes[seat] - len(known)
        return 1 - (len(misses) / max(len(possible), 1)) ** unknown


def next_seat(view: View) -> int:
    seat = (view.seat + view.direction) % view.rules.players
    while seat in view.finished:
        seat = (seat + view.direction) % view.rules.players
    return seat
