"""Turns moves into numbers. The bot and its training must do that alike, so both import this."""

import numpy as np

from raurau import Card, Draw, End, LayOff, Meld, Move, Play, Take, View, melds_in


def describe_moves(view: View) -> np.ndarray:
    """One row for each legal move."""
    fewest = min(n for seat, n in enumerate(view.hand_sizes) if seat != view.seat and n)
    situation = [1, view.maumau_done, view.romme_done, view.pending_draw > 0, 1 / fewest]
    return np.array([situation + describe(move, view) for move in view.legal_moves], dtype=float)


def describe(move: Move, view: View) -> list[float]:
    rules, hand = view.rules, hand_after(move, view)
    ranks = [card.rank for card in hand]
    suits = [card.suit for card in hand if card.rank != rules.wish]
    rank, suit = None, None
    if isinstance(move, Play):
        rank, suit = move.card.rank, move.wish or move.card.suit
    effects = (rules.draw_two, rules.wish, rules.skip)
    return [
        *(isinstance(move, kind) for kind in (Play, Draw, Take, Meld, LayOff, End)),
        *(rank is not None and rank == effect for effect in effects),
        *(ranks.count(effect) for effect in effects),
        len(hand) - len(view.hand),
        1 / (len(hand) + 1),
        len(set(suits)),
        len(ranks) - len(set(ranks)),
        min(suits.count(suit), 4),
        suit in suits,
        rank in ranks,
        sum(card.suit == suit for card in view.discard[-20:]) / 5,
        max(map(len, melds_in(hand)), default=0) / 3,
    ]


def hand_after(move: Move, view: View) -> list[Card]:
    hand = list(view.hand)
    match move:
        case Play(card) | LayOff(card):
            hand.remove(card)
        case Meld(cards):
            for card in cards:
                hand.remove(card)
        case Take():
            hand.append(view.top)
    return hand
