"""Positions: a state as a JSON object. Reading refuses one that contradicts itself."""

from collections import Counter
from typing import Any

from raurau.cards import Card, cards_in, mask_of, parse_suit, write_cards
from raurau.engine.state import State, new_state
from raurau.engine.turns import ending
from raurau.errors import quote
from raurau.melds import SHAPES, is_complete
from raurau.rules import Rules
from raurau.seeds import Shuffle
from raurau.validation import json_flag, json_list, json_object, whole_number

# The keys that a state and a view hold under the same name, and that every seat may know.
OPEN_KEYS = (
    "turn",
    "direction",
    "pending_draw",
    "wish",
    "skip",
    "maumau_done",
    "romme_done",
    "asking",
    "finished",
    "idle_turns",
    "turns",
    "ended",
)
_KEYS = {"rules", "hands", "stock", "discard", "melds", *OPEN_KEYS}
_ENDINGS = (None, "out", "stalemate", "turn_limit")


def write_position(state: State) -> dict[str, Any]:
    return {
        "rules": state.rules.to_dict(),
        "hands": [list(map(str, cards_in(hand))) for hand in state.hands],
        "stock": list(map(str, state.stock)),
        "discard": list(map(str, state.discard)),
        "melds": [list(map(str, SHAPES[meld])) for meld in state.melds],
        **{key: getattr(state, key) for key in OPEN_KEYS},
        "finished": list(state.finished),
    }


def read_position(position: object, shuffle: Shuffle) -> State:
    data = json_object("a position", position, _KEYS)
    for key in ("rules", "hands"):
        if key not in data:
            raise ValueError(f"a position needs the key {key!r}")
    state = _read_cards(data, Rules.from_dict(data["rules"]), shuffle)
    _read_turn(data, state)
    _check_effects(state)
    _check_seats(state)
    return state


def _cards(name: str, value: object) -> list[Card]:
    return [c if isinstance(c, Card) else Card.parse(c) for c in json_list(name, value)]


def _read_cards(data: dict[str, Any], rules: Rules, shuffle: Shuffle) -> State:
    hands = [_cards("a hand", hand) for hand in json_list("hands", data["hands"])]
    if len(hands) != rules.players:
        raise ValueError(f"{rules.players} players need {rules.players} hands, not {len(hands)}")
    stock = _cards("stock", data.get("stock", []))
    discard = _cards("discard", data.get("discard", []))
    melds = [_cards("a meld", meld) for meld in json_list("melds", data.get("melds", []))]
    copies = Counter(card for pile in (*hands, stock, discard, *melds) for card in pile)
    for card, count in copies.items():
        if count > rules.decks:
            raise ValueError(f"{card} is there {count} times, but decks is {rules.decks}")
    state = new_state(rules, shuffle, list(map(mask_of, hands)), stock, discard)
    state.set_melds(tuple(map(_table_meld, melds)))
    return state


def _table_meld(cards: list[Card]) -> int:
    meld = mask_of(cards)
    if meld not in SHAPES:
        raise ValueError(f"the meld [{write_cards(cards)}] is neither a set nor a run")
    if is_complete(meld):
        raise ValueError(f"the meld [{write_cards(cards)}] is complete, so it has left the table")
    return meld


def _read_turn(data: dict[str, Any], state: State) -> None:
    rules = state.rules
    last_seat, turn_limit = rules.players - 1, state.masks.turn_limit
    for key, most in (
        ("turn", last_seat),
        ("pending_draw", 2 * turn_limit),
        ("idle_turns", rules.players),
        ("turns", turn_limit),
    ):
        setattr(state, key, whole_number(key, data.get(key, 0), 0, most))
    for key in ("skip", "maumau_done", "romme_done"):
        setattr(state, key, json_flag(key, data.get(key, False)))
    state.direction = data.get("direction", 1)
    if type(state.direction) is not int or abs(state.direction) != 1:
        raise ValueError(f"direction must be 1 or -1, not {quote(state.direction)}")
    if data.get("wish") is not None:
        state.wish = parse_suit(data["wish"])
    if data.get("asking") is not None:
        state.asking = whole_number("asking", data["asking"], 0, last_seat)
    finished = json_list("finished", data.get("finished", []))
    state.finished = tuple(whole_number("a finished seat", s, 0, last_seat) for s in finished)
    state.ended = data.get("ended")
    if state.ended not in _ENDINGS:
        raise ValueError(f"ended must be out, stalemate or turn_limit, not {quote(state.ended)}")
    if not state.ended and not state.maumau_done:
        state.ended = ending(state)


def _check_effects(state: State) -> None:
    top = state.discard[-1].rank if state.discard else ""
    if state.pending_draw % 2:
        raise ValueError(f"pending_draw must be even, not {state.pending_draw}")
    for key, effect in (("pending_draw", "draw_two"), ("wish", "wish")):
        if getattr(state, key) and top != getattr(state.rules, effect):
            raise ValueError(f"{key} is set, but the discard pile's top card is no {effect} card")


def _check_seats(state: State) -> None:
    finished, players = state.finished, state.rules.players
    if len(set(finished)) != len(finished) or len(finished) >= players:
        raise ValueError("finished must name each seat at most once, and leave out the last player")
    for seat, hand in enumerate(state.hands):
        if seat in finished and hand:
            raise ValueError(f"seat {seat} is in finished, but still holds cards")
        if seat not in finished and not hand and seat != state.turn:
            raise ValueError(f"seat {seat} has no cards, but is not in finished")
    if state.ended:
        return
    if len(finished) == players - 1:
        raise ValueError("only one player is left, so ended must be out")
    if state.turns == state.masks.turn_limit:
        raise ValueError("the turn limit is reached, so no turn can be under way")
    if state.turn in finished:
        raise ValueError(f"it cannot be the turn of seat {state.turn}, which has finished")
    if state.asking in (state.turn, *finished):
        raise ValueError("asking must be another seat that is still in the game")
