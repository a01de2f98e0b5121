"""Why a move is illegal, in words. Whether it is illegal is decided in `legal`."""

from collections.abc import Callable, Iterable

from raurau.cards import SUIT_NAMES, Card, mask_of, write_cards
from raurau.engine.state import State
from raurau.melds import SHAPES
from raurau.moves import Catch, Draw, End, Ignore, LayOff, Meld, Move, Play, Take

ShowCards = Callable[[Iterable[Card]], str]


def why_illegal(state: State, move: Move, show: ShowCards = write_cards) -> str:
    """Give the reason as a clause with no full stop. `show` writes the cards that it names."""
    if state.ended:
        return "the game is over"
    if state.asking is not None:
        return "a call was missed, and the only answers are catch and ignore"
    match move:
        case Catch() | Ignore():
            return "nobody has missed a call"
        case End():
            return "the Mau-Mau move is compulsory: play, draw or take first"
        case Meld() | LayOff() if state.romme_done:
            return "this turn's Rommé move is already made"
        case Meld():
            return _why_no_meld(state, move, show)
        case LayOff():
            return _why_no_lay_off(state, move, show)
    return _why_no_maumau_move(state, move, show)


def _why_no_maumau_move(state: State, move: Move, show: ShowCards) -> str:
    if state.maumau_done:
        return "this turn's Mau-Mau move is already made"
    match move:
        case Play():
            return _why_no_play(state, move, show)
        case _ if state.pending_draw:
            return _answer_the_seven(state)
        case Draw():
            return "there is no card left to draw"
        case Take() if not state.discard:
            return "the discard pile is empty"
        case Take():
            return f"{show([state.discard[-1]])} is an action card, and those cannot be taken"
    return "a pass is only for a player who can neither draw, take nor play"


def _answer_the_seven(state: State) -> str:
    return f"you must draw {state.pending_draw} cards or play another {state.rules.draw_two}"


def _why_no_play(state: State, move: Play, show: ShowCards) -> str:
    card = move.card
    is_jack = card.rank == state.rules.wish
    if not state.hands[state.turn] & card.bit:
        return f"{show([card])} is not in your hand"
    if state.pending_draw and card.rank != state.rules.draw_two:
        return _answer_the_seven(state)
    if state.masks.playable(state.discard, state.wish) & card.bit:
        if is_jack:
            return f"{show([card])} must name a suit (C, D, H or S), as in: play {show([card])} S"
        return f"{show([card])} cannot wish for a suit"
    if state.wish:
        return f"the wish is for {SUIT_NAMES[state.wish]}"
    top = state.discard[-1]
    if is_jack:
        return f"{show([card])} goes on most cards, but never on the rank {top.rank}"
    return f"{show([card])} matches neither the suit nor the rank of {show([top])}"


def _why_no_meld(state: State, move: Meld, show: ShowCards) -> str:
    if len(move.cards) < 3:
        return "a meld has at least three cards"
    if mask_of(move.cards) not in SHAPES:
        return "these are neither one rank in different suits, nor consecutive ranks of one suit"
    missing = [card for card in move.cards if not state.hands[state.turn] & card.bit]
    return f"your hand does not hold {show(missing)}"


def _why_no_lay_off(state: State, move: LayOff, show: ShowCards) -> str:
    if not state.hands[state.turn] & move.card.bit:
        return f"{show([move.card])} is not in your hand"
    if not state.melds:
        return "there is no meld on the table"
    if move.index not in range(len(state.melds)):
        return f"the melds on the table have the indexes 0 to {len(state.melds) - 1}"
    return f"{show([move.card])} does not fit {show(SHAPES[state.melds[move.index]])}"
