"""What a seat can work out about the cards that it does not see.

Time here is counted in returns: it is 0 at the deal, and rises whenever known cards are shuffled
into the stock. A hidden card has the time at which it went in, and a *gap* (an unknown card in
another hand) the time at which it was drawn. A card can only fill a gap that is not older.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from typing import TYPE_CHECKING

from raurau.cards import DECK, Card
from raurau.events import Drew, Event, LaidOff, Melded, MeldReturned, Played, Restocked, Took

if TYPE_CHECKING:
    from raurau.view import View


def unseen_cards(view: View) -> list[Card]:
    copies = [view.rules.decks] * len(DECK)
    for pile in (view.hand, view.discard, *view.melds):
        for card in pile:
            copies[card.index] -= 1
    return [card for card, count in zip(DECK, copies, strict=True) for _ in range(count)]


class Knowledge:
    """The result of reading a view's history once.

    `held` has each other seat's known cards. `loose` has the remaining hidden cards, oldest
    first. `gaps` has, oldest first, each gap's seat and how many of `loose` could fill it.
    """

    def __init__(self, view: View) -> None:
        unseen = unseen_cards(view)
        self.held: list[list[Card]] = [[] for _ in view.hand_sizes]
        self._seat = view.seat
        self._now = 0
        self._wind_back(view, unseen)
        for event in view.history:
            self._follow(event)
        self._sum_up(unseen)

    def _wind_back(self, view: View, unseen: list[Card]) -> None:
        """Find the hidden cards and hand sizes where the history starts, which may be mid-game."""
        hidden, sizes = Counter(unseen), list(view.hand_sizes)
        for event in view.history:
            match event:
                case Drew(seat, count, cards):
                    sizes[seat] -= count
                    hidden.update(cards)
                case MeldReturned(cards) | Restocked(cards):
                    hidden.subtract(cards)
                case Took(seat, card) if seat != self._seat:
                    sizes[seat] -= 1
                    hidden[card] -= 1
                case Played(seat) | LaidOff(seat) | Melded(seat) if seat != self._seat:
                    sizes[seat] += len(_shown(event))
                    hidden.update(_shown(event))
        self._card_times = defaultdict(list, {card: [0] * n for card, n in hidden.items()})
        self._gap_times = [[0] * size for size in sizes]

    def _follow(self, event: Event) -> None:
        match event:
            case MeldReturned(cards) | Restocked(cards):
                self._now += 1
                for card in cards:
                    self._card_times[card].append(self._now)
            case Drew(seat, count, cards):
                self._gap_times[seat] += [self._now] * count
                for card in cards:
                    self._surface(card, self._now)
            case Took(seat, card) if seat != self._seat:
                self.held[seat].append(card)
            case Played(seat) | LaidOff(seat) | Melded(seat) if seat != self._seat:
                for card in _shown(event):
                    self._leave_hand(seat, card)

    def _leave_hand(self, seat: int, card: Card) -> None:
        if card in self.held[seat]:
            self.held[seat].remove(card)
            return
        # Of the gaps that it could have been, close the oldest: a newer one can hold more.
        gaps, copies = self._gap_times[seat], self._card_times[card]
        newest = gaps[-1]
        del gaps[min(bisect_left(gaps, copies[0] if copies else 0), len(gaps) - 1)]
        self._surface(card, newest)

    def _surface(self, card: Card, drawn_by: int) -> None:
        """Of the copies that it could have been, strike the newest: an older one fits more."""
        if copies := self._card_times[card]:
            del copies[max(bisect_right(copies, drawn_by) - 1, 0)]

    def _sum_up(self, unseen: list[Card]) -> None:
        loose = Counter(unseen)
        for cards in self.held:
            loose.subtract(cards)
        # In a sampled game the others' earlier draws are blank, so their counts may be off.
        timed = sorted(
            (time, card.index)
            for card, count in loose.items()
            for time in (self._card_times[card] + [0] * count)[:count]
        )
        times = [time for time, _ in timed]
        self.loose = [DECK[index] for _, index in timed]
        self.never_returned = times.count(0)
        self._gap_times[self._seat] = []
        gaps = sorted((time, seat) for seat, hand in enumerate(self._gap_times) for time in hand)
        self.gaps = [(seat, bisect_right(times, time)) for time, seat in gaps]


def _shown(event: Played | LaidOff | Melded) -> tuple[Card, ...]:
    return event.cards if isinstance(event, Melded) else (event.card,)
