"""Which moves are legal. Lists of moves are cached by mask, so a search makes no new objects."""

from functools import cache, lru_cache

from raurau.cards import cards_in
from raurau.engine.masks import Moves
from raurau.engine.state import State
from raurau.melds import SHAPES, fitting, shapes_among
from raurau.moves import CATCH, DRAW, END, IGNORE, PASS, TAKE, LayOff, Meld, Move


def legal_moves(state: State) -> Moves:
    """List the legal moves: plays, then Rommé moves, then the moves that shed nothing."""
    if state.ended:
        return ()
    if state.asking is not None:
        return (CATCH, IGNORE)
    hand, masks, discard = state.hands[state.turn], state.masks, state.discard
    in_melds, fits = state.in_melds[state.turn], hand & state.fits
    can_romme = (in_melds or fits) and not state.romme_done
    romme = romme_moves(in_melds, fits, state.melds) if can_romme else ()
    if state.maumau_done:
        return (*romme, END)
    if state.pending_draw:
        return (*masks.plays[hand & masks.sevens], *romme, DRAW)
    plays = masks.plays[hand & masks.playable(discard, state.wish)]
    if state.stock or len(discard) > 1:
        return plays + romme + (masks.pickups[discard[-1].index] if discard else (DRAW,))
    if discard and not discard[-1].bit & masks.action_cards:
        return (*plays, *romme, TAKE)
    return plays + romme if plays else (*romme, PASS)


def romme_moves(in_melds: int, fits: int, melds: tuple[int, ...]) -> Moves:
    """List the melds and lay-offs, given the hand's cards that form melds and that fit one."""
    return _melds(in_melds) + _lay_offs(fits, melds) if fits else _melds(in_melds)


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
