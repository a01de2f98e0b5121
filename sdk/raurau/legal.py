"""Which moves are legal. Lists of moves are cached by mask, so a search makes no new objects."""

from functools import cache, lru_cache

from raurau.cards import ALL, SUITS, cards_in
from raurau.melds import fitting, meldable, shapes_among
from raurau.moves import CATCH, DRAW, END, IGNORE, PASS, TAKE, LayOff, Meld, Move, Play
from raurau.state import State

_play, _meld, _lay_off = cache(Play), cache(Meld), cache(LayOff)


def legal_moves(state: State) -> tuple[Move, ...]:
    """Plays, then Rommé moves, then the moves that shed nothing."""
    if state.ended:
        return ()
    if state.asking is not None:
        return (CATCH, IGNORE)
    hand = state.hands[state.turn]
    romme = () if state.romme_done else _romme_moves(state, hand)
    if state.maumau_done:
        return (*romme, END)
    plays = _plays(hand & playable(state), state.masks.jacks)
    return plays + romme + (_pickups(state) or (() if plays else (PASS,)))


def playable(state: State) -> int:
    """The cards that would go on the discard pile."""
    if state.pending_draw:
        return state.masks.sevens
    if state.wish:
        return state.masks.on_wish[state.wish]
    return state.masks.on_card[state.discard[-1].index] if state.discard else ALL


def has_romme_move(state: State) -> bool:
    hand = state.hands[state.turn]
    return bool(hand & state.fits or meldable(hand))


def _pickups(state: State) -> tuple[Move, ...]:
    if state.pending_draw:
        return (DRAW,)
    discard = state.discard
    can_draw = state.stock or len(discard) > 1
    if discard and not discard[-1].bit & state.masks.action_cards:
        return (DRAW, TAKE) if can_draw else (TAKE,)
    return (DRAW,) if can_draw else ()


def _romme_moves(state: State, hand: int) -> tuple[Move, ...]:
    cards = meldable(hand)
    moves = _melds(cards) if cards else ()
    if hand & state.fits:
        for index, meld in enumerate(state.melds):
            moves += _lay_offs(hand & fitting(meld), index)
    return moves


@lru_cache(maxsize=1 << 15)
def _plays(cards: int, jacks: int) -> tuple[Move, ...]:
    return tuple(
        _play(card, wish)
        for card in cards_in(cards)
        for wish in (SUITS if card.bit & jacks else (None,))
    )


@lru_cache(maxsize=1 << 15)
def _melds(cards: int) -> tuple[Move, ...]:
    return tuple(map(_meld, shapes_among(cards)))


@cache
def _lay_offs(cards: int, index: int) -> tuple[Move, ...]:
    return tuple(_lay_off(card, index) for card in cards_in(cards))
