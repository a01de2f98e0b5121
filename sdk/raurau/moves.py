"""The moves, and their notation. They suit `match`:

match move:
    case Play(card, wish): ...
    case Meld(cards): ...
    case Draw() | Take(): ...
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, lru_cache

from raurau.cards import Card, mask_of, parse_suit, write_cards
from raurau.errors import NotationError, quote
from raurau.melds import SHAPES

_LONGEST_TEXT = 200


class Move:
    """Any move. Two moves are equal when they are written alike."""

    @staticmethod
    def parse(text: str) -> Move:
        """Read a move such as `draw`, `play JH S`, `meld 5H 6H 7H` or `layoff 8H 0`.

        Lower case, `T` for 10, suit symbols and a meld in any order are fine.
        """
        if not isinstance(text, str) or len(text) > _LONGEST_TEXT:
            raise _not_a_move(text)
        return _parse(text)

    def _write(self) -> str:
        return type(self).__name__.lower()

    @cached_property
    def _text(self) -> str:
        return self._write()

    def __str__(self) -> str:
        return self._text

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Move) and self._text == other._text

    def __hash__(self) -> int:
        return hash(self._text)


@dataclass(frozen=True, eq=False)
class Draw(Move):
    """Draw the stock's top card, or the whole sum of the 7s."""


@dataclass(frozen=True, eq=False)
class Take(Move):
    """Take the discard pile's top card."""


@dataclass(frozen=True, eq=False)
class Play(Move):
    """Play a card on the discard pile. A Jack also names the suit that it wishes for."""

    card: Card
    wish: str | None = None

    def _write(self) -> str:
        return f"play {self.card} {self.wish}" if self.wish else f"play {self.card}"


@dataclass(frozen=True, eq=False)
class Pass(Move):
    """The Mau-Mau move of a player who can neither draw, take nor play."""


@dataclass(frozen=True, eq=False)
class Meld(Move):
    """Lay a set or a run. The cards may be given in any order."""

    cards: tuple[Card, ...]

    def __post_init__(self) -> None:
        cards = tuple(self.cards)
        object.__setattr__(self, "cards", SHAPES.get(mask_of(cards)) or tuple(sorted(cards)))

    def _write(self) -> str:
        return f"meld {write_cards(self.cards)}"


@dataclass(frozen=True, eq=False)
class LayOff(Move):
    """Lay one card on the meld `view.melds[index]`."""

    card: Card
    index: int

    def _write(self) -> str:
        return f"layoff {self.card} {self.index}"


@dataclass(frozen=True, eq=False)
class End(Move):
    """End the turn without the Rommé move that is still possible."""


@dataclass(frozen=True, eq=False)
class Catch(Move):
    """Point out that another player has not called "Rau"."""


@dataclass(frozen=True, eq=False)
class Ignore(Move):
    """Let a missed call go."""


DRAW, TAKE, PASS, END, CATCH, IGNORE = Draw(), Take(), Pass(), End(), Catch(), Ignore()
_ONE_WORD = {str(move): move for move in (DRAW, TAKE, PASS, END, CATCH, IGNORE)}


@lru_cache(maxsize=4096)
def _parse(text: str) -> Move:
    match text.lower().split():
        case [word] if word in _ONE_WORD:
            return _ONE_WORD[word]
        case ["play", card]:
            return Play(Card.parse(card))
        case ["play", card, suit]:
            return Play(Card.parse(card), parse_suit(suit))
        case ["meld", *cards] if cards:
            return Meld(tuple(map(Card.parse, cards)))
        case ["layoff", card, index] if index.isascii() and index.isdigit():
            return LayOff(Card.parse(card), int(index))
    raise _not_a_move(text)


def _not_a_move(text: object) -> NotationError:
    return NotationError(
        f"{quote(text)} is not a move: write draw, take, pass, end, catch, ignore, "
        "play 9H, play JH S, meld 5H 6H 7H or layoff 8H 0"
    )
