"""Deal the cards that a seat cannot see, in keeping with what it knows."""

from __future__ import annotations

from functools import partial
from random import Random
from typing import TYPE_CHECKING

from raurau.cards import Card, mask_of, with_card
from raurau.engine.knowledge import Gap, Knowledge
from raurau.engine.position import OPEN_KEYS
from raurau.engine.state import State, new_state
from raurau.events import Drew, shared_event
from raurau.game import Game, game_of
from raurau.seeds import keyed_shuffle
from raurau.view import View

if TYPE_CHECKING:
    from numpy.random import Generator

NOBODY = -1


class Sampler:
    """Makes random games that fit one view. The work that they share is done once."""

    def __init__(self, view: View) -> None:
        knowledge = Knowledge(view)
        # A position need not hold the whole deck. The cards that it lacks were never in the stock,
        # so they are set aside first, into gaps that belong to no seat.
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
    """Order the cards: one for each gap, then the rest.

    Gaps are filled oldest first. A later gap can take any card that an earlier one can, so no
    choice leaves it without one.
    """
    cards = loose.copy()
    for dealt, (_, choices, _) in enumerate(gaps):
        if choices > dealt:
            pick = dealt + int(rng.random() * (choices - dealt))
            cards[dealt], cards[pick] = cards[pick], cards[dealt]
    return cards


def _match(gaps: list[Gap], loose: list[Card], rng: Random) -> list[Card]:
    """Order the cards as `_deal` does, when a pass has barred some cards from some gaps.

    This is bipartite matching: a gap may have to take its card from one that was filled earlier.
    """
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
