"""A view as arrays. core/encoding.c does the same for a batch, and core/summary.c is encoding 2."""

from collections.abc import Iterable
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from raurau.cards import SUITS, Card, cards_in, mask_of
from raurau.melds import fitting_any, meldable
from raurau.rules import TURNS_PER_SEAT
from raurau.sim import arguments
from raurau.sim.actions import ACTIONS, legal_actions
from raurau.sim.workspace import local
from raurau.view import View

ENCODING_VERSION = 1
"""Names the layout of actions and observations. Store it beside trained weights."""

_COUNTS = 16
_PILES = "hand top under_top discard sets runs fits known_next known_others"
_WIDTHS = {
    **dict.fromkeys(_PILES.split(), 52),
    "hand_sizes": 8 * _COUNTS,
    "stock_size": _COUNTS,
    "turn": 8,
    "wish": 4,
    "pending_draw": 4,
    "turns": 10,
    **dict.fromkeys(("maumau_done", "romme_done", "skip", "idle_turns", "top_melds"), 1),
}

_SUMMARY_WIDTHS = {
    "turn": 17,
    "sizes": 41,
    "hand": 52,
    "next_hand": 52,
    "suits": 44,
    "chances": 11,
    "table": 21,
}


def _slices(widths: dict[str, int]) -> dict[str, slice]:
    ends = zip(widths.items(), accumulate(widths.values()), strict=True)
    return {name: slice(end - width, end) for (name, width), end in ends}


OBSERVATION = _slices(_WIDTHS)
"""Where each part of an observation is."""
OBSERVATION_SIZE = sum(_WIDTHS.values())
SUMMARY = _slices(_SUMMARY_WIDTHS)
"""Where each part of an observation is in encoding 2."""
SUMMARY_SIZE = sum(_SUMMARY_WIDTHS.values())
SIZES = {1: OBSERVATION_SIZE, 2: SUMMARY_SIZE}


def size_of(encoding: int) -> int:
    if type(encoding) is not int or encoding not in SIZES:
        encoding = arguments.count("encoding", encoding, 1, len(SIZES))
    return SIZES[encoding]


def observe(view: View, encoding: int = 1) -> NDArray[np.int8]:
    """What a seat knows, as `OBSERVATION_SIZE` small numbers, or `SUMMARY_SIZE` in encoding 2."""
    arguments.check_view(view)
    if size_of(encoding) == SUMMARY_SIZE:
        workspace = local.workspace
        workspace.sample(view, 0)  # any sample looks the same to this seat
        return workspace.observe_state(view.seat, 2, SUMMARY_SIZE)
    players = view.rules.players
    seats = [(view.seat + step * view.direction) % players for step in range(players)]
    values = bytearray(OBSERVATION_SIZE)
    for name, cards in _piles(view, seats).items():
        start = OBSERVATION[name].start
        for card in cards:
            values[start + card.index] += 1
    for name, places in _numbers(view, seats).items():
        for place in places:
            values[OBSERVATION[name].start + place] = 1
    return np.frombuffer(values, np.int8)


def legal_mask(view: View) -> NDArray[np.bool_]:
    """Whether each action is legal. None is, when the seat is not to move."""
    arguments.check_view(view)
    mask = np.zeros(len(ACTIONS), np.bool_)
    mask[legal_actions(view)] = True
    return mask


def _piles(view: View, seats: list[int]) -> dict[str, Iterable[Card]]:
    known = [view.known_cards(seat) for seat in seats[1:] if seat not in view.finished]
    return {
        "hand": view.hand,
        "top": view.discard[-1:],
        "under_top": view.discard[-2:-1],
        "discard": view.discard,
        "sets": [card for meld in view.melds if meld[0].rank == meld[1].rank for card in meld],
        "runs": [card for meld in view.melds if meld[0].rank != meld[1].rank for card in meld],
        "fits": cards_in(fitting_any(map(mask_of, view.melds))),
        "known_next": known[0] if known else (),
        "known_others": [card for cards in known[1:] for card in cards],
    }


def _numbers(view: View, seats: list[int]) -> dict[str, list[int]]:
    """The places that hold a 1, within each part."""
    sizes = [min(view.hand_sizes[seat], _COUNTS - 1) for seat in seats]
    top = mask_of(view.discard[-1:])
    return {
        "hand_sizes": [_COUNTS * step + size for step, size in enumerate(sizes)],
        "stock_size": [min(view.stock_size, _COUNTS - 1)],
        "turn": [seats.index(view.turn)],
        "wish": [SUITS.index(view.wish)] if view.wish else [],
        "pending_draw": [min(view.pending_draw // 2, 4) - 1] if view.pending_draw else [],
        "turns": [min(10 * view.turns // (TURNS_PER_SEAT * len(seats)), 9)],
        "maumau_done": [0] * view.maumau_done,
        "romme_done": [0] * view.romme_done,
        "skip": [0] * view.skip,
        "idle_turns": [0] * (view.idle_turns > 0),
        # It follows from the hand and the top card, but a network is very slow to work it out.
        "top_melds": [0] * bool(top & meldable(mask_of(view.hand) | top)),
    }
