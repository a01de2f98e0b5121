"""What a legal move does, and how a turn and a game end."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from raurau import events
from raurau.cards import DECK, Card
from raurau.engine.legal import romme_moves
from raurau.engine.masks import Moves
from raurau.engine.state import State
from raurau.events import shared_event
from raurau.melds import SHAPES, is_complete
from raurau.moves import END, Catch, Draw, End, Ignore, LayOff, Meld, Move, Pass, Play, Take


def make_move(state: State, move: Move, call: bool) -> Moves | None:
    """Make a move that is known to be legal.

    Return the next legal moves if they were worked out on the way, and otherwise None.
    """
    if state.asking is not None:
        _answer_missed_call(state, state.asking, move)
        return None
    # An `end` leaves no event and no flag: either would tell the others that this hand has a meld.
    if type(move) is not End:
        _ACTIONS[type(move)](state, move)
        if not state.maumau_done:
            return None
        in_melds, fits = state.in_melds[state.turn], state.hands[state.turn] & state.fits
        if (in_melds or fits) and not state.romme_done:
            return (*romme_moves(in_melds, fits, state.melds), END)
    cards_left = state.hands[state.turn].bit_count()
    if cards_left > 1:
        _end_turn(state)
    else:
        _call_or_ask(state, cards_left, call)
    return None


def places(state: State) -> list[int]:
    """Each seat's place in a game that has ended."""
    by_cards = state.ended == "turn_limit"
    still_in = len(state.finished)
    standings = [
        (state.finished.index(seat), 0)
        if seat in state.finished
        else (still_in, hand.bit_count() if by_cards else 0)
        for seat, hand in enumerate(state.hands)
    ]
    return rank_order(standings)


def rank_order(standings: Sequence[tuple[int, int]]) -> list[int]:
    """Places from 1, lowest standing first. Equal ones share the better place."""
    return [1 + sum(other < standing for other in standings) for standing in standings]


def _play(state: State, move: Play) -> None:
    card, seat, rules = move.card, state.turn, state.rules
    state.remove_card(card)
    state.discard.append(card)
    state.wish = move.wish
    state.maumau_done, state.idle_turns = True, 0
    state.events.append(_played(seat, card.index, move.wish))
    if not card.bit & state.masks.action_cards:
        return
    if card.rank == rules.draw_two:
        state.pending_draw += 2
    elif card.rank == rules.skip:
        state.skip = True
    elif card.rank == rules.reverse and rules.players - len(state.finished) > 3:
        state.direction = -state.direction
        state.events.append(shared_event(events.Reversed, state.direction))


def _draw(state: State, move: Draw) -> None:
    if state.pending_draw or not state.stock:
        _draw_cards(state, state.pending_draw or 1)
        state.pending_draw = 0
    else:  # the commonest move of all, so it has a fast path
        card, seat = state.stock.pop(), state.turn
        state.add_card(card)
        in_full, for_others = _drew(seat, card.index)
        state.log_draw(in_full, for_others)
    state.maumau_done, state.idle_turns = True, 0


def _take(state: State, move: Take) -> None:
    card, seat = state.discard.pop(), state.turn
    state.add_card(card)
    state.maumau_done, state.idle_turns = True, 0
    state.events.append(_took(seat, card.index))


def _pass(state: State, move: Pass) -> None:
    state.maumau_done = True
    if not state.romme_done:
        state.idle_turns += 1
    state.events.append(shared_event(events.Passed, state.turn))


def _meld(state: State, move: Meld) -> None:
    state.events.append(shared_event(events.Melded, state.turn, move.cards))
    _lay(state, move.cards, len(state.melds), 0)


def _lay_off(state: State, move: LayOff) -> None:
    state.events.append(_laid_off(state.turn, move.card.index, move.index))
    _lay(state, (move.card,), move.index, state.melds[move.index])


_ACTIONS: dict[type[Move], Callable[[State, Any], None]] = {
    Play: _play,
    Draw: _draw,
    Take: _take,
    Pass: _pass,
    Meld: _meld,
    LayOff: _lay_off,
}


def _lay(state: State, cards: tuple[Card, ...], index: int, meld: int) -> None:
    """Move cards from the hand to the meld at `index`, which may be a new one."""
    for card in cards:
        state.remove_card(card)
        meld |= card.bit
    state.romme_done, state.idle_turns = True, 0
    before, after = state.melds[:index], state.melds[index + 1 :]
    if is_complete(meld):
        state.set_melds(before + after)
        _shuffle_into_stock(state, SHAPES[meld])
        state.events.append(shared_event(events.MeldReturned, SHAPES[meld]))
    else:
        state.set_melds((*before, meld, *after))


def _shuffle_into_stock(state: State, cards: tuple[Card, ...]) -> None:
    state.stock = state.shuffle(state.shuffles, [*state.stock, *cards])
    state.shuffles += 1


def _draw_cards(state: State, count: int) -> None:
    if count > len(state.stock) and len(state.discard) > 1:
        if state.stock:
            count -= _draw_from_stock(state, count)
        cards = tuple(state.discard[:-1])
        del state.discard[:-1]
        _shuffle_into_stock(state, cards)
        state.events.append(events.Restocked(cards))
    _draw_from_stock(state, count)


def _draw_from_stock(state: State, count: int) -> int:
    """Draw up to `count` cards, and say how many there were."""
    seat = state.turn
    cards = tuple(state.stock[: -count - 1 : -1])
    del state.stock[-count:]
    for card in cards:
        state.add_card(card)
    state.log_draw(
        events.Drew(seat, len(cards), cards), shared_event(events.Drew, seat, len(cards))
    )
    return len(cards)


def _call_or_ask(state: State, cards_left: int, call: bool) -> None:
    """End a turn that leaves one card or none: call, or else ask the next seat to catch."""
    if call:
        state.events.append(shared_event(events.Called, state.turn, cards_left))
        _end_turn(state)
    else:
        state.events.append(shared_event(events.MissedCall, state.turn, cards_left))
        state.asking = _next_seat(state, state.turn)


def _answer_missed_call(state: State, seat: int, move: Move) -> None:
    if type(move) is Catch:
        state.events.append(shared_event(events.Caught, state.turn, seat))
        _draw_cards(state, 1)
    else:
        state.events.append(shared_event(events.Ignored, seat))
    state.asking = _next_seat(state, seat)
    if type(move) is not Ignore or state.asking == state.turn:
        state.asking = None
        _end_turn(state)


def _end_turn(state: State) -> None:
    seat, skip = state.turn, state.skip
    state.maumau_done = state.romme_done = state.skip = False
    state.turns += 1
    if not state.hands[seat]:
        state.finished += (seat,)
        state.events.append(shared_event(events.WentOut, seat, len(state.finished)))
    if state.finished or state.idle_turns or state.turns >= state.masks.turn_limit:
        state.ended = ending(state)
        if state.ended:
            return
    seat = (seat + state.direction) % len(state.hands)
    if seat in state.finished:
        seat = _next_seat(state, seat)
    if skip:
        state.events.append(shared_event(events.Skipped, seat))
        seat = _next_seat(state, seat)
    state.turn = seat


def ending(state: State) -> str | None:
    """Why the game is over at the end of a turn, if it is."""
    left = state.rules.players - len(state.finished)
    if left <= 1:
        return "out"
    if state.idle_turns >= left:
        return "stalemate"
    return "turn_limit" if state.turns >= state.masks.turn_limit else None


def _next_seat(state: State, seat: int) -> int:
    while True:
        seat = (seat + state.direction) % state.rules.players
        if seat not in state.finished:
            return seat


# The commonest events are looked up by the card's index, which hashes faster than the card.


@cache
def _played(seat: int, card: int, wish: str | None) -> events.Played:
    return events.Played(seat, DECK[card], wish)


@cache
def _took(seat: int, card: int) -> events.Took:
    return events.Took(seat, DECK[card])


@cache
def _laid_off(seat: int, card: int, index: int) -> events.LaidOff:
    return events.LaidOff(seat, DECK[card], index)


@cache
def _drew(seat: int, card: int) -> tuple[events.Drew, events.Drew]:
    return events.Drew(seat, 1, (DECK[card],)), events.Drew(seat, 1)
