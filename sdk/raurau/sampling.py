"""Deal the cards that a seat cannot see, in keeping with what it knows."""

from __future__ import annotations

from functools import partial
from random import Random
from typing import TYPE_CHECKING

from raurau.cards import Card, mask_of, with_card
from raurau.events import Drew, shared_event
from raurau.game import Game, game_of
from raurau.knowledge import Gap, Knowledge
from raurau.position import OPEN_KEYS
from raurau.seeds import keyed_shuffle
from raurau.state import State, new_state
from raurau.view import View

if TYPE_CHECKING:
    from numpy.random import Generator

NOBODY = -1


class Sampler:
    """Does once for a view what all its samples have in common."""

    def __init__(self, view: View) -> None:
        knowledge = Knowledge(view)
        # A position need not hold the whole deck. The cards that it lacks were never in the stock,
        # so they are left out first, as gaps of nobody's.
        lacking = len(knowledge.loose) - len(knowledge.gaps) - view.stock_size
        self.gaps = [Gap(NOBODY, knowledge.never_returned, 0)] * lacking + knowledge.gaps
        self.loose = knowledge.loose
        self._fill = _match if any(gap.barred for gap in self.gaps) else _deal
        self.known = _known_state(view, knowledge.held)

    def sample(self, rng: Random | Generator) -> Game:
        if hasattr(rng, "bytes"):  # NumPy's, which this module must not import
            rng = Random(rng.bytes(16))
        state = self.known.copy()
        cards, hands = self._fill(self.gaps, self.loose, rng), state.hands
        for (seat, _, _), card in zip(self.gaps, cards, strict=False):
            if seat != NOBODY:
                hands[seat] = with_card(hands[seat], card)
        state.set_hands(hands)
        random = rng.random
        state.stock = sorted(cards[len(self.gaps) :], key=lambda card: random())
        state.shuffle = partial(keyed_shuffle, rng.randbytes(16))
        return game_of(state)


def _known_state(view: View, held: list[int]) -> State:
    """The game without the loose cards."""
    hands = held.copy()
    hands[view.seat] = mask_of(view.hand)
    state = new_state(view.rules, partial(keyed_shuffle, b""), hands, [], list(view.discard))
    state.set_melds(tuple(map(mask_of, view.melds)))
    for key in OPEN_KEYS:
        setattr(state, key, getattr(view, key))
    for event in view.history:
        if type(event) is Drew and event.cards:
            state.log_draw(event, shared_event(Drew, event.seat, event.count))
        else:
            state.events.append(event)
    return state


def _deal(gaps: list[Gap], loose: list[Card], rng: Random) -> list[Card]:
    """A card for each gap, and then the rest. Oldest first, no gap can spoil a later one."""
    cards = loose.copy()
    for dealt, (_, choices, _) in enumerate(gaps):
        if choices > dealt:
            pick = dealt + int(rng.random() * (choices - dealt))
            cards[dealt], cards[pick] = cards[pick], cards[dealt]
    return cards


def _match(gaps: list[Gap], loose: list[Card], rng: Random) -> list[Card]:
    """As `_deal`, after a pass. Now a gap may have to get its card from one filled earlier."""
    options = [[i for i in range(gap.choices) if not loose[i].bit & gap.barred] for gap in gaps]
    gap_of: dict[int, int] = {}

    def fill(gap: int, tried: set[int]) -> bool:
        if free := [card for card in options[gap] if card not in gap_of]:
            gap_of[rng.choice(free)] = gap
            return True
        for card in rng.sample(options[gap], len(options[gap])):
            if card not in tried:
                tried.add(card)
                if fill(gap_of[card], tried):
                    gap_of[card] = gap
                    return True
        return False

    for gap in range(len(gaps)):
        if not fill(gap, set()):  # only in a sampled game, whose history may have blanks
            gap_of[min(set(range(len(loose))) - gap_of.keys())] = gap
    return [loose[i] for i in sorted(range(len(loose)), key=lambda i: gap_of.get(i, len(gaps)))]
