"""Turns observations into a network's inputs. The bot and its training both import this.

An action is described by how its cards relate to each pile: how many of their suit are in the
hand, and so on. What is learned of one card then holds for all, which makes training quick.
"""

import numpy as np

from raurau import DECK, RANKS, SUITS, Card, sim

PART = sim.OBSERVATION
KINDS = ("draw", "take", "play", "wish", "meld", "layoff")
POWERS = ("7", "J", "A")
PILES = np.r_[tuple(PART[name] for name in ("hand", "top", "discard", "known_next", "fits"))]
FLAGS = np.r_[tuple(PART[name] for name in ("maumau_done", "romme_done", "skip", "top_melds"))]
OF = {kind: np.array([kind in (card.rank, card.suit) for card in DECK]) for kind in RANKS + SUITS}
GROUPS = np.float32([OF[kind] for kind in POWERS + SUITS]).T


def read_action(action):
    """Its plain traits, and for each relation the cards that have it to the action's own."""
    kind, *words = action.split()
    if "wish" in words:
        kind, cards, suits = "wish", [Card("J", words[-3])], {words[-1]}
    else:
        cards = [Card.parse(word) for word in words if word[-1] in SUITS]
        suits = {card.suit for card in cards}
    ranks = {card.rank for card in cards}
    traits = [*(kind == each for each in KINDS), *(r in ranks for r in POWERS), len(cards) / 3]
    own, indices = np.zeros(52, bool), np.array([card.index for card in cards], int)
    own[indices] = True
    gaps = abs(np.arange(52)[:, None] - indices) / 4  # a whole number for a card of the same suit
    gaps = np.minimum(gaps, 13 - gaps)
    near = (gaps == 1).any(axis=1) + (gaps == 2).any(axis=1) / 2
    follows = sum((OF[suit] for suit in suits), np.zeros(52)) * ~OF["J"]
    same_rank = sum((OF[rank] for rank in ranks), np.zeros(52))
    others = np.array([follows, same_rank, near, follows * OF["7"], follows * OF["A"]]) * ~own
    return traits, np.vstack([own, others]).T


TRAITS, RELATIONS = map(np.float32, zip(*map(read_action, sim.ACTIONS), strict=True))


def piles_of(observations):
    piles = observations[:, PILES].reshape(len(observations), 5, 52).astype(np.float32)
    piles[:, 2] /= 3  # the discard pile is large
    return piles


def describe_games(observations):
    """One row for each game."""
    piles = piles_of(observations)
    counts = piles[:, :4] @ GROUPS
    hand_sizes = observations[:, PART["hand_sizes"]].reshape(-1, 8, 16)[:, :2].argmax(axis=2)
    columns = [
        counts[:, :, :3].reshape(-1, 12),
        np.sort(counts[:, 0, 3:]) / 2,
        (counts[:, 0, 3:] * counts[:, 1, 3:]).sum(axis=1),
        (piles[:, 0] * piles[:, 4]).sum(axis=1),
        hand_sizes / 4,
        hand_sizes <= 1,
        hand_sizes <= 2,
        observations[:, PART["pending_draw"]],
        observations[:, PART["turn"].start],
        observations[:, FLAGS],
    ]
    return np.column_stack(columns).astype(np.float32)


def describe_actions(observations, described, games, actions):
    """One row for each of `actions`. `games` has the row of the other two that it belongs to."""
    related = piles_of(observations)[games] @ RELATIONS[actions]
    return np.hstack([described[games], TRAITS[actions], related.reshape(len(actions), 30)])
