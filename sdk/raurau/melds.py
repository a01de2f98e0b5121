"""Which cards form a meld. A meld never holds a card twice, so its mask says all about it."""

from collections.abc import Iterable, Iterator
from functools import cache, reduce
from itertools import combinations
from operator import or_

from raurau.cards import ALL, DECK, RANK_MASKS, SUIT_MASKS, Card, cards_in, mask_of

FULL_SET = 4
FULL_RUN = 6

_ACES = RANK_MASKS["A"]
_CLUBS = SUIT_MASKS["C"]


def _every_meld() -> Iterator[tuple[Card, ...]]:
    for first in range(0, 52, 4):
        rank = DECK[first : first + 4]
        yield from combinations(rank, 3)
        yield rank
    for suit in range(4):
        ace_to_ace = (*DECK[suit::4], DECK[suit])
        for length in range(3, 13):
            yield from (ace_to_ace[low : low + length] for low in range(15 - length))
        yield ace_to_ace[:13]


# The mask of every meld there is, with its cards in the order they are written.
SHAPES = {sum(card.bit for card in meld): meld for meld in _every_meld()}


_TRIPLES = [mask for mask in SHAPES if mask.bit_count() == 3]
# For each card, the others that can share a meld of three with it.
PARTNERS = [reduce(or_, [m for m in _TRIPLES if m & card.bit]) ^ card.bit for card in DECK]


@cache
def is_complete(meld: int) -> bool:
    """Whether a meld leaves the table for the stock."""
    cards = SHAPES[meld]
    return len(cards) >= (FULL_SET if cards[0].rank == cards[1].rank else FULL_RUN)


@cache
def fitting(meld: int) -> int:
    """The cards that can be laid off on a meld."""
    return sum(card.bit for card in DECK if not meld & card.bit and meld | card.bit in SHAPES)


def fitting_any(melds: Iterable[int]) -> int:
    fits = 0
    for meld in melds:
        fits |= fitting(meld)
    return fits


def meldable(hand: int) -> int:
    """Those cards of a hand that are part of some meld in it."""
    hand &= ALL
    # A rank is four bits wide, so a shift by four is a step along a run. Aces stand at both ends.
    line = hand | (hand & _ACES) << 52
    starts = line & line >> 4 & line >> 8
    # `set_ranks` gets the clubs' bit of each rank that is held in three suits or more.
    both, either = hand & hand >> 1, hand | hand >> 1
    set_ranks = (both & either >> 2 | either & both >> 2) & _CLUBS
    if not (starts or set_ranks):
        return 0
    runs = starts | starts << 4 | starts << 8
    return (runs | runs >> 52 | set_ranks * 0b1111) & hand


def shapes_among(cards: int) -> list[int]:
    """The melds within some different cards."""
    return [
        meld for card in cards_in(cards) for meld in _starting_at(card.bit) if not meld & ~cards
    ]


@cache
def _starting_at(bit: int) -> list[int]:
    return [mask for mask, meld in SHAPES.items() if meld[0].bit == bit]


def melds_in(cards: Iterable[Card]) -> list[tuple[Card, ...]]:
    """Every set and run that can be laid from these cards, with the parts of longer ones.

    Ask it about a card that you could get: `melds_in([*view.hand, view.top])`.
    """
    return [SHAPES[meld] for meld in shapes_among(meldable(mask_of(cards)))]


def cards_that_fit(meld: Iterable[Card]) -> tuple[Card, ...]:
    """The cards that would extend a meld, or that would make a meld out of two cards."""
    cards = mask_of(meld)
    return cards_in(fitting(cards)) if 2 <= cards.bit_count() <= 13 and cards <= ALL else ()
