"""What a seat can work out about the cards that it does not see.

An unknown card in another player's hand is called a *gap*. Two facts narrow down what it can be:

- A card that was shuffled back into the stock can only be in a gap that was drawn afterwards.
  To tell that, hidden cards and gaps carry a time. It is 0 at the deal, and rises by one whenever
  known cards are shuffled into the stock.
- A player who passed held no card that was playable then. Such cards are *barred* from their gaps.
"""

from __future__ import annotations

from bisect import bisect_right
from typing import TYPE_CHECKING, NamedTuple

from raurau.cards import DECK, Card, cards_in, mask_of, with_card, without_card
from raurau.engine.masks import masks_for
from raurau.events import (
    Drew,
    Event,
    LaidOff,
    Melded,
    MeldReturned,
    Passed,
    Played,
    Restocked,
    Took,
)

if TYPE_CHECKING:
    from raurau.view import View

# This module tests `type(event)`, since `match` on classes is several times slower.


def unseen_cards(view: View) -> int:
    unseen = (1 << 52 * view.rules.decks) - 1
    for pile in (view.hand, view.discard, *view.melds):
        for card in pile:
            unseen = without_card(unseen, card)
    return unseen


def held_cards(view: View) -> list[int]:
    """For each seat, the cards that it took from the discard pile and has not shown since."""
    held = [0] * view.rules.players
    for event in view.history:
        if type(event) is Took:
            held[event.seat] = with_card(held[event.seat], event.card)
        elif isinstance(event, _REVEALING_EVENTS) and held[event.seat]:
            for card in _revealed_cards(event):
                if held[event.seat] & card.bit:
                    held[event.seat] = without_card(held[event.seat], card)
    return held


_REVEALING_EVENTS = (Played, LaidOff, Melded)


def _revealed_cards(event: Played | LaidOff | Melded) -> tuple[Card, ...]:
    return event.cards if isinstance(event, Melded) else (event.card,)


class Gap(NamedTuple):
    """An unknown card of `seat`: one of the first `choices` loose cards, and none of `barred`."""

    seat: int
    choices: int
    barred: int


class Knowledge:
    """The result of reading a view's history once.

    `held` has each other seat's known cards, `loose` the remaining hidden cards, oldest first,
    and `gaps` the unknown cards in other hands, oldest first.
    """

    def __init__(self, view: View) -> None:
        unseen = unseen_cards(view)
        self.held = [0] * view.rules.players
        self._view = view
        self._now = 0
        self._passes = _playable_at_passes(view) if Passed in map(type, view.history) else []
        self._rewind_to_start(unseen)
        for event in view.history:
            self._apply_event(event)
        self._collect_results(unseen)

    def _rewind_to_start(self, unseen: int) -> None:
        """Find the hidden cards and hand sizes where the history starts, which may be mid-game."""
        me, sizes = self._view.seat, list(self._view.hand_sizes)
        came_out, went_in = list(cards_in(unseen)), []
        for event in self._view.history:
            if type(event) is Drew:
                sizes[event.seat] -= event.count
                came_out += event.cards
            elif isinstance(event, _REVEALING_EVENTS) and event.seat != me:
                sizes[event.seat] += len(cards := _revealed_cards(event))
                came_out += cards
            elif type(event) is Took and event.seat != me:
                sizes[event.seat] -= 1
                went_in.append(event.card)
            elif type(event) is MeldReturned or type(event) is Restocked:
                went_in += event.cards
        copies = [0] * len(DECK)
        for card in came_out:
            copies[card.index] += 1
        for card in went_in:
            copies[card.index] -= 1
        self._card_times = [[0] * count for count in copies]
        self._gaps = [[(0, 0)] * size for size in sizes]  # each gap's time and barred cards

    def _apply_event(self, event: Event) -> None:
        me = self._view.seat
        if type(event) is Drew:
            self._gaps[event.seat] += [(self._now, 0)] * event.count
            for card in event.cards:
                self._reveal(card, self._now)
        elif isinstance(event, _REVEALING_EVENTS) and event.seat != me:
            for card in _revealed_cards(event):
                self._leave_hand(event.seat, card)
        elif type(event) is Took and event.seat != me:
            self.held[event.seat] = with_card(self.held[event.seat], event.card)
        elif type(event) is MeldReturned or type(event) is Restocked:
            self._return_to_stock(event.cards)
        elif type(event) is Passed:
            playable, gaps = self._passes.pop(), self._gaps[event.seat]
            gaps[:] = [(time, barred | playable) for time, barred in gaps]

    def _return_to_stock(self, cards: tuple[Card, ...]) -> None:
        self._now += 1
        for card in cards:
            times = self._card_times[card.index]
            times.append(self._now)
            # In a sampled game a seat's own earlier draws may be blank, which leaves stale copies.
            del times[: -self._view.rules.decks]

    def _leave_hand(self, seat: int, card: Card) -> None:
        """Account for a card that another seat has shown: a known card, or else one of its gaps."""
        if self.held[seat] & card.bit:
            self.held[seat] = without_card(self.held[seat], card)
            return
        gaps, times = self._gaps[seat], self._card_times[card.index]
        since, newest = times[0] if times else 0, gaps[-1][0]
        # Of the gaps that it could have been, close the oldest: a newer one can hold more.
        oldest = 0
        while oldest < len(gaps) - 1 and (gaps[oldest][0] < since or gaps[oldest][1] & card.bit):
            oldest += 1
        del gaps[oldest]
        self._reveal(card, newest)

    def _reveal(self, card: Card, drawn_by: int) -> None:
        """Take a card that has been seen off the hidden ones.

        Of the copies that it could have been, remove the newest, since an older one fits more gaps.
        """
        if times := self._card_times[card.index]:
            del times[max(bisect_right(times, drawn_by) - 1, 0)]

    def _collect_results(self, unseen: int) -> None:
        for cards in self.held:
            for card in cards_in(cards):
                unseen = without_card(unseen, card)
        timed = []
        for card in cards_in(unseen):
            times = self._card_times[card.index]
            timed.append((times.pop(0) if times else 0, card.index))
        timed.sort()
        times = [time for time, _ in timed]
        self.loose = [DECK[index] for _, index in timed]
        self.never_returned = times.count(0)
        self._gaps[self._view.seat] = []
        gaps = [(time, seat, bar) for seat, hand in enumerate(self._gaps) for time, bar in hand]
        self.gaps = [Gap(seat, bisect_right(times, time), bar) for time, seat, bar in sorted(gaps)]


def _playable_at_passes(view: View) -> list[int]:
    """The cards that could have been played at each pass, the latest pass first."""
    masks, pile = masks_for(view.rules), list(view.discard)
    playable: list[int] = []
    tops: list[list[Card]] = []  # of passes whose wish is not known until the play before them
    for event in reversed(view.history):
        match event:
            case Passed():
                tops.append(pile[-1:])
            case Took(_, card):
                pile.append(card)
            case Restocked(cards):
                pile[:0] = cards
            case Played(_, _, wish):
                playable += [masks.playable(top, wish) for top in tops]
                tops.clear()
                pile.pop()
    # Before the first play, a Jack may have had a wish that the history does not tell.
    return playable + [
        masks.jacks if mask_of(top) & masks.jacks else masks.playable(top, None) for top in tops
    ]
