"""Which moves are legal. Lists of moves are cached by mask, so a search makes no new objects."""

from functools import cache, lru_cache

from raurau.cards import DECK, SUITS, cards_in
from raurau.melds import SHAPES, fitting, meldable, shapes_among
from raurau.moves import CATCH, DRAW, END, IGNORE, PASS, TAKE, LayOff, Meld, Move, Play
from raurau.state import State

Moves = tuple[Move, ...]


def legal_moves(state: State) -> Moves:
    """Plays, then Rommé moves, then the moves that shed nothing."""
    if state.ended:
        return ()
    if state.asking is not None:
        return (CATCH, IGNORE)
    hand, masks, discard = state.hands[state.turn], state.masks, state.discard
    romme = () if state.romme_done else romme_moves(hand, state.melds, state.fits)
    if state.maumau_done:
        return (*romme, END)
    if state.pending_draw:
        return (*_plays(hand & masks.sevens, 0), *romme, DRAW)
    plays = _plays(hand & masks.playable(discard, state.wish), masks.jacks)
    can_take = discard and not discard[-1].bit & masks.action_cards
    if state.stock or len(discard) > 1:
        return plays + romme + ((DRAW, TAKE) if can_take else (DRAW,))
    if can_take:
        return (*plays, *romme, TAKE)
    return plays + romme if plays else (*romme, PASS)


def romme_moves(hand: int, melds: tuple[int, ...], fits: int) -> Moves:
    if fits := hand & fits:
        return _melds_of_hand(hand) + _lay_offs(fits, melds)
    return _melds_of_hand(hand)


@lru_cache(maxsize=1 << 14)
def _plays(cards: int, jacks: int) -> Moves:
    moves: Moves = ()
    for card in cards_in(cards):
        moves += _plays_of_card(card.index, card.bit & jacks)
    return moves


@cache
def _plays_of_card(index: int, is_jack: int) -> Moves:
    return tuple(Play(DECK[index], wish) for wish in (SUITS if is_jack else (None,)))


@lru_cache(maxsize=1 << 10)
def _melds_of_hand(hand: int) -> Moves:
    """A hand is mostly asked about twice: after its Mau-Mau move, and before the next."""
    cards = meldable(hand)
    return _melds(cards) if cards else ()


@lru_cache(maxsize=1 << 14)
def _melds(cards: int) -> Moves:
    return tuple(map(_meld, shapes_among(cards)))


@cache
def _meld(meld: int) -> Move:
    return Meld(SHAPES[meld])


@lru_cache(maxsize=1 << 10)
def _lay_offs(cards: int, melds: tuple[int, ...]) -> Moves:
    moves: Moves = ()
    for index, meld in enumerate(melds):
        if fits := cards & fitting(meld):
            moves += _lay_offs_on(fits, index)
    return moves


@cache
def _lay_offs_on(cards: int, index: int) -> Moves:
    return tuple(LayOff(card, index) for card in cards_in(cards))
