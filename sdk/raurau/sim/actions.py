"""One fixed number for each move. core/encoding.c does the same for a batch."""

from raurau.cards import DECK, SUITS, Card
from raurau.errors import IllegalMove
from raurau.melds import SHAPES
from raurau.moves import CATCH, DRAW, END, IGNORE, PASS, TAKE, LayOff, Meld, Move, Play
from raurau.sim import arguments
from raurau.view import View

_SIMPLE = (DRAW, TAKE, PASS, END, CATCH, IGNORE)
_MELDS = {cards: number for number, cards in enumerate(SHAPES.values())}
# With several decks a card can fit the same end of two runs, which then differ in length.
_LAY_OFF_KINDS = (
    "on a set",
    *(f"{end} a run of {length}" for end in ("below", "above") for length in (3, 4, 5)),
)

ACTIONS = (
    *map(str, _SIMPLE),
    *(f"play {card}" for card in DECK),
    *(f"play the wish card of {suit} for {wish}" for suit in SUITS for wish in SUITS),
    *(str(Meld(cards)) for cards in _MELDS),
    *(f"layoff {card} {kind}" for kind in _LAY_OFF_KINDS for card in DECK),
)
"""What each action means, in words."""

_FIRST_PLAY = len(_SIMPLE)
_FIRST_WISH = _FIRST_PLAY + len(DECK)
_FIRST_MELD = _FIRST_WISH + len(SUITS) ** 2
_FIRST_LAY_OFF = _FIRST_MELD + len(_MELDS)


def action_of(move: Move | str, view: View) -> int:
    """The action of a legal move."""
    arguments.check_to_move(view)
    return _action(arguments.legal_move(move, view), view)


def move_of(action: int, view: View) -> Move:
    """The legal move of an action. Of two equal melds, a lay-off goes on the older."""
    arguments.check_to_move(view)
    action = arguments.count("an action", action, 0, len(ACTIONS) - 1)
    for move in view.legal_moves:
        if _action(move, view) == action:
            return move
    raise IllegalMove(f"action {action} ({ACTIONS[action]}) is illegal: choose from the legal mask")


def legal_actions(view: View) -> list[int]:
    return [_action(move, view) for move in view.legal_moves]


def _action(move: Move, view: View) -> int:
    if isinstance(move, Play):
        if move.wish is None:
            return _FIRST_PLAY + move.card.index
        return _FIRST_WISH + 4 * SUITS.index(move.card.suit) + SUITS.index(move.wish)
    if isinstance(move, Meld):
        return _FIRST_MELD + _MELDS[move.cards]
    if isinstance(move, LayOff):
        kind = _lay_off_kind(move.card, view.melds[move.index])
        return _FIRST_LAY_OFF + len(DECK) * kind + move.card.index
    return _SIMPLE.index(move)


def _lay_off_kind(card: Card, meld: tuple[Card, ...]) -> int:
    """The index in `_LAY_OFF_KINDS` for laying this card on this meld."""
    if card.rank == meld[0].rank:
        return 0
    below = card.index + 4 == meld[0].index
    return len(meld) + (-2 if below else 1)
