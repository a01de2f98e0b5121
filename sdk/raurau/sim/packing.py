"""The engine's rules, moves, states and views as the core's structs, and back."""

from collections.abc import Sequence
from ctypes import Array
from itertools import accumulate, product
from typing import Any

from raurau.cards import ALL, DECK, RANK_MASKS, SUITS, mask_of, with_card
from raurau.engine.position import read_position, write_position
from raurau.engine.state import State, new_state
from raurau.events import Drew, MeldReturned, Restocked
from raurau.game import seeded_shuffle
from raurau.moves import Catch, Draw, End, Ignore, LayOff, Meld, Move, Pass, Play, Take
from raurau.rules import EFFECTS, Rules
from raurau.sim.native import NOBODY, CGame, CKnowledge, CRules
from raurau.view import View

_KINDS = (Draw, Take, Pass, End, Catch, Ignore, Play, Meld, LayOff)
_WISHES = (*SUITS, None)
_ENDINGS = (None, "out", "stalemate", "turn_limit")
_NUMBERS = ("turn", "direction", "pending_draw", "idle_turns", "turns")
_FLAGS = ("skip", "maumau_done", "romme_done")
_NO_SHUFFLE = seeded_shuffle(0)  # for states that are only read


def c_rules(rules: Rules) -> CRules:
    effects = (RANK_MASKS.get(getattr(rules, effect), 0) for effect in EFFECTS)
    return CRules(*effects, rules.players, rules.hand_size, rules.decks)


def c_move(move: Move) -> int:
    cards = detail = 0
    if isinstance(move, Play):
        cards, detail = move.card.bit, _WISHES.index(move.wish)
    elif isinstance(move, Meld):
        cards = sum(card.bit for card in move.cards)
    elif isinstance(move, LayOff):
        cards, detail = move.card.bit, move.index
    return _KINDS.index(type(move)) << 60 | detail << 52 | cards


def copies_of(pile: int) -> tuple[int, int, int]:
    """The further layers of one of the engine's masks, which stacks them 52 bits apart."""
    return pile >> 52 & ALL, pile >> 104 & ALL, pile >> 156


def _put(array: Array[Any], values: Sequence[Any]) -> int:
    array[: len(values)] = list(values)
    return len(values)


def piles_of(game: CGame) -> tuple[Array[Any], Array[Any]]:
    """The room for the stock and for the discard pile."""
    if game.rules.decks > 1:
        return game.long_stock, game.long_discard
    return game.stock, game.discard


def c_game(state: State) -> CGame:
    game = CGame(c_rules(state.rules), fits=state.fits)
    _put(game.hands, [hand & ALL for hand in state.hands])
    if state.rules.decks > 1:
        _put(game.copies, [copies_of(hand) for hand in state.hands])
    game.meld_count = _put(game.melds, state.melds)
    stock, discard = piles_of(game)
    game.stock_size = _put(stock, [card.index for card in state.stock])
    game.discard_size = _put(discard, [card.index for card in state.discard])
    for name in (*_NUMBERS, *_FLAGS):
        setattr(game, name, getattr(state, name))
    game.wish, game.ended = _WISHES.index(state.wish), _ENDINGS.index(state.ended)
    game.asking = NOBODY if state.asking is None else state.asking
    game.finished_count = len(state.finished)
    for place, seat in enumerate(state.finished, 1):
        game.went_out[seat] = place
    return game


def from_position(position: object) -> tuple[Rules, CGame]:
    state = read_position(position, _NO_SHUFFLE)
    return state.rules, c_game(state)


def state_of(game: CGame, rules: Rules) -> State:
    hands = game.hands[: rules.players]
    for seat, layer in product(range(rules.players), range(1, rules.decks)):
        hands[seat] |= game.copies[seat][layer - 1] << 52 * layer
    piles = piles_of(game)
    stock = [DECK[index] for index in piles[0][: game.stock_size]]
    discard = [DECK[index] for index in piles[1][: game.discard_size]]
    state = new_state(rules, _NO_SHUFFLE, hands, stock, discard)
    state.set_melds(tuple(game.melds[: game.meld_count]))
    for name in (*_NUMBERS, *_FLAGS):
        setattr(state, name, getattr(game, name))
    state.wish, state.ended = _WISHES[game.wish], _ENDINGS[game.ended]
    state.asking = None if game.asking == NOBODY else game.asking
    places = list(game.went_out)
    state.finished = tuple(places.index(place + 1) for place in range(game.finished_count))
    return state


def position_of(game: CGame, rules: Rules) -> dict[str, Any]:
    return write_position(state_of(game, rules))


def c_knowledge(view: View) -> CKnowledge:
    sampler, game = view._sampler, c_game(view._sampler.known)
    game.not_in_stock = _not_in_stock(view)
    # A card's oldest loose copy is in the first layer, so each gap's choice is a mask again.
    oldest = list(accumulate(sampler.loose, with_card, initial=0))
    gaps: list[tuple[Any, ...]]
    if view.rules.decks == 1:
        game.taken = sum(view._held)
        gaps = [(oldest[choices] & ~barred, seat) for seat, choices, barred in sampler.gaps]
    else:
        _put(game.taken_by, [(held & ALL, *copies_of(held)) for held in view._held])
        gaps = []
        for seat, choices, barred in sampler.gaps:
            could_be = oldest[choices] & ~(barred | barred << 52 | barred << 104 | barred << 156)
            gaps.append((could_be & ALL, seat, copies_of(could_be)))
    return CKnowledge(game, oldest[-1] & ALL, tuple(gaps), len(gaps), copies_of(oldest[-1]))


def _not_in_stock(view: View) -> int:
    """The cards that have not gone into the stock since it was last refilled from empty."""
    size, returned = view.stock_size, 0
    for event in reversed(view.history):
        if type(event) is Drew:
            size += event.count
        elif type(event) is MeldReturned or type(event) is Restocked:
            size -= len(event.cards)
            returned |= mask_of(event.cards)
            if not size:
                return ALL & ~returned
    return 0
