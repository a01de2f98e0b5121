"""The engine's mutable state. `legal` reads it, `turns` changes it, and `Game` wraps it."""

from __future__ import annotations

from dataclasses import dataclass, field

from raurau.cards import ALL, DECK, Card, mask_of, with_card, without_card
from raurau.engine.masks import Masks, masks_for
from raurau.events import Drew, Event
from raurau.melds import PARTNERS, fitting_any, meldable
from raurau.rules import Rules
from raurau.seeds import Shuffle


@dataclass(slots=True, repr=False, eq=False)
class State:
    """A position, with hands and melds as masks, and the events that led to it."""

    rules: Rules
    masks: Masks
    shuffle: Shuffle
    hands: list[int]
    in_melds: list[int]  # the cards of each hand that are part of some meld in it
    stock: list[Card]
    discard: list[Card]
    melds: tuple[int, ...] = ()
    fits: int = 0  # the cards that fit any of the melds
    turn: int = 0
    direction: int = 1
    pending_draw: int = 0
    wish: str | None = None
    skip: bool = False
    maumau_done: bool = False
    romme_done: bool = False
    asking: int | None = None
    finished: tuple[int, ...] = ()
    idle_turns: int = 0
    turns: int = 0
    ended: str | None = None
    shuffles: int = 0
    events: list[Event] = field(default_factory=list)  # as everyone sees them
    draws: list[tuple[int, Drew]] = field(default_factory=list)  # in full, by index in `events`

    def copy(self) -> State:
        # Searches copy all the time, and this is ten times quicker than `copy.copy`.
        return State(
            self.rules,
            self.masks,
            self.shuffle,
            self.hands.copy(),
            self.in_melds.copy(),
            self.stock.copy(),
            self.discard.copy(),
            self.melds,
            self.fits,
            self.turn,
            self.direction,
            self.pending_draw,
            self.wish,
            self.skip,
            self.maumau_done,
            self.romme_done,
            self.asking,
            self.finished,
            self.idle_turns,
            self.turns,
            self.ended,
            self.shuffles,
            self.events.copy(),
            self.draws.copy(),
        )

    def set_hands(self, hands: list[int]) -> None:
        self.hands, self.in_melds = hands, list(map(meldable, hands))

    def add_card(self, card: Card) -> None:
        """Put a card into the hand whose turn it is. Most cards cannot change its melds."""
        seat = self.turn
        hand = self.hands[seat]
        hand = self.hands[seat] = with_card(hand, card) if hand & card.bit else hand | card.bit
        if (hand & PARTNERS[card.index]).bit_count() > 1:
            self.in_melds[seat] = meldable(hand)

    def remove_card(self, card: Card) -> None:
        seat = self.turn
        hand = self.hands[seat]
        hand = self.hands[seat] = without_card(hand, card) if hand > ALL else hand ^ card.bit
        if self.in_melds[seat] & card.bit:
            self.in_melds[seat] = meldable(hand)

    def set_melds(self, melds: tuple[int, ...]) -> None:
        self.melds, self.fits = melds, fitting_any(melds)

    def log_draw(self, in_full: Drew, for_others: Event) -> None:
        """Record a draw twice: with its cards for the seat that drew, and without for others."""
        self.draws.append((len(self.events), in_full))
        self.events.append(for_others)

    def history(self, seat: int | None, start: int = 0) -> tuple[Event, ...]:
        """The events from `start` on, with the cards that one seat drew, or with everyone's."""
        events = self.events[start:]
        for index, drew in reversed(self.draws):
            if index < start:
                break
            if seat is None or drew.seat == seat:
                events[index - start] = drew
        return tuple(events)


def new_state(
    rules: Rules, shuffle: Shuffle, hands: list[int], stock: list[Card], discard: list[Card]
) -> State:
    in_melds = list(map(meldable, hands))
    return State(rules, masks_for(rules), shuffle, hands, in_melds, stock, discard)


def deal(rules: Rules, shuffle: Shuffle) -> State:
    cards = shuffle(0, DECK * rules.decks)
    size, dealt = rules.hand_size, rules.hand_size * rules.players
    hands = [mask_of(cards[first : first + size]) for first in range(0, dealt, size)]
    state = new_state(rules, shuffle, hands, cards[dealt + 1 :], [cards[dealt]])
    state.shuffles = 1
    return state
