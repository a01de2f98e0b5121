"""The moves, and their notation. They suit `match`:

match move:
    case Play(card, wish): ...
    case Meld(cards): ...
    case Draw() | Take(): ...
"""

from __future__ import annotations

from functools import lru_cache

from raurau.cards import Card, mask_of, parse_suit
from raurau.errors import NotationError, quote
from raurau.melds import SHAPES
from raurau.values import Value

_LONGEST_TEXT = 200


class Move(Value):
    """Any move. Two moves are equal when they are written alike."""

    @staticmethod
    def parse(text: str) -> Move:
        """Read a move such as `draw`, `play JH S`, `meld 5H 6H 7H` or `layoff 8H 0`.

        Lower case, `T` for 10, suit symbols and a meld in any order are fine.
        """
        if not isinstance(text, str) or len(text) > _LONGEST_TEXT:
            raise _not_a_move(text)
        return _parse(text)

    def _keyword(self) -> str:
        return type(self).__name__.lower()


class Draw(Move):
    """Draw the stock's top card, or the whole sum of the 7s."""


class Take(Move):
    """Take the discard pile's top card."""


class Play(Move):
    """Play a card on the discard pile. A Jack also names the suit that it wishes for."""

    card: Card
    wish: str | None = None


class Pass(Move):
    """The Mau-Mau move of a player who can neither draw, take nor play."""


class Meld(Move):
    """Lay a set or a run. The cards may be given in any order."""

    cards: tuple[Card, ...]

    def __post_init__(self) -> None:
        cards = [card if isinstance(card, Card) else Card.parse(card) for card in self.cards]
        object.__setattr__(self, "cards", SHAPES.get(mask_of(cards)) or tuple(sorted(cards)))


class LayOff(Move):
    """Lay one card on the meld `view.melds[index]`."""

    card: Card
    index: int


class End(Move):
    """End the turn without the Rommé move that is still possible."""


class Catch(Move):
    """Point out that another player has not called "Rau"."""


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
