"""Cards, and piles of them as integers.

The engine keeps an unordered pile as a *mask*, with one bit per card, so that "which of these
can I play?" is a single `&`. A second copy of a card sets the same bit 52 places higher, a third
104 higher, and so on. `mask & ALL` is thus the different cards, and `mask.bit_count()` the size.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache, total_ordering
from operator import attrgetter

from raurau.errors import NotationError, quote

RANKS = ("A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K")
SUITS = ("C", "D", "H", "S")
SUIT_NAMES = {"C": "clubs", "D": "diamonds", "H": "hearts", "S": "spades"}

# Phones and chat programs put a variation selector after a suit symbol.
_PLAIN = str.maketrans("♣♦♥♠♧♢♡♤", "CDHSCDHS", "\ufe0e\ufe0f")


@total_ordering
class Card:
    """A playing card, such as `Card("10", "H")` or `Card.parse("10H")`.

    `rank` and `suit` are text, as in `RANKS` and `SUITS`. `index` runs from 0 to 51, by rank and
    then by suit, which is also how cards sort. Equal cards from several decks are one object.
    """

    __slots__ = ("_text", "bit", "index", "rank", "suit")
    __match_args__ = ("rank", "suit")

    rank: str
    suit: str
    index: int
    bit: int
    _text: str

    def __new__(cls, rank: str, suit: str) -> Card:
        return cls.parse(f"{rank}{suit}")

    @staticmethod
    def parse(text: str) -> Card:
        """Read `10H`, `10h`, `TH` or `10♥`."""
        if isinstance(text, str):
            card = _BY_TEXT.get(text) or _BY_TEXT.get(_plain(text).replace("T", "10"))
            if card:
                return card
        raise NotationError(
            f"{quote(text)} is not a card: write a rank (A, 2 to 10, J, Q, K) "
            "and a suit (C, D, H, S), as in 10H"
        )

    def __str__(self) -> str:
        return self._text

    __repr__ = __str__

    def __hash__(self) -> int:
        # Not the address, or a set of cards would change its order from run to run.
        return self.index

    def __lt__(self, other: Card) -> bool:
        return self.index < other.index if isinstance(other, Card) else NotImplemented

    def __setattr__(self, name: str, value: object = None) -> None:
        raise AttributeError("a card cannot be changed")

    __delattr__ = __setattr__

    def __reduce__(self) -> tuple[type[Card], tuple[str, str]]:
        return Card, (self.rank, self.suit)


def _make_card(index: int) -> Card:
    card = object.__new__(Card)
    rank, suit = RANKS[index // 4], SUITS[index % 4]
    values = {"rank": rank, "suit": suit, "index": index, "bit": 1 << index, "_text": rank + suit}
    for name, value in values.items():
        object.__setattr__(card, name, value)
    return card


DECK = tuple(_make_card(index) for index in range(52))
_BY_TEXT = {str(card): card for card in DECK}

ALL = (1 << 52) - 1
RANK_MASKS = {rank: sum(card.bit for card in DECK if card.rank == rank) for rank in RANKS}
SUIT_MASKS = {suit: sum(card.bit for card in DECK if card.suit == suit) for suit in SUITS}


def _plain(text: str) -> str:
    return text.strip().upper().translate(_PLAIN)


def parse_suit(text: object) -> str:
    suit = _plain(text) if isinstance(text, str) else ""
    if suit not in SUITS:
        raise NotationError(f"{quote(text)} is not a suit: write C, D, H or S")
    return suit


def parse_cards(text: str) -> tuple[Card, ...]:
    """Read cards with spaces between them."""
    return tuple(map(Card.parse, text.split()))


def write_cards(cards: Iterable[Card]) -> str:
    return " ".join([card._text for card in cards])


def with_card(mask: int, card: Card) -> int:
    bit = card.bit
    while mask & bit:
        bit <<= 52
    return mask | bit


def without_card(mask: int, card: Card) -> int:
    """Take out the highest copy of a card that the mask holds."""
    bit = card.bit
    while mask > ALL and mask & (bit << 52):
        bit <<= 52
    return mask ^ bit


def mask_of(cards: Iterable[Card]) -> int:
    mask = 0
    for card in cards:
        mask = with_card(mask, card) if mask & card.bit else mask | card.bit
    return mask


def cards_in(mask: int) -> tuple[Card, ...]:
    """The cards of a mask, sorted."""
    if mask > ALL:
        return tuple(sorted(cards_in(mask & ALL) + cards_in(mask >> 52), key=attrgetter("index")))
    return (
        _cards_of_quarter(mask & 0x1FFF)
        + _cards_of_quarter(mask & 0x1FFF << 13)
        + _cards_of_quarter(mask & 0x1FFF << 26)
        + _cards_of_quarter(mask & 0x1FFF << 39)
    )


@cache
def _cards_of_quarter(mask: int) -> tuple[Card, ...]:
    """The cards in 13 bits of a mask. Whole hands are too many to cache, but quarters are not."""
    if not mask:
        return ()
    highest = DECK[mask.bit_length() - 1]
    return (*_cards_of_quarter(mask ^ highest.bit), highest)
