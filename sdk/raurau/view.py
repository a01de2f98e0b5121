"""What one seat may know."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from random import Random
from typing import TYPE_CHECKING

from raurau.cards import Card, cards_in
from raurau.engine.knowledge import held_cards, unseen_cards
from raurau.errors import quote
from raurau.events import Event
from raurau.moves import Move
from raurau.rules import Rules

if TYPE_CHECKING:
    from numpy.random import Generator

    from raurau.engine.sampling import Sampler
    from raurau.game import Game


@dataclass(frozen=True, kw_only=True)
class View:
    """The table from one seat, at one moment. It cannot be changed."""

    rules: Rules
    seat: int
    """Your seat. Seat 0 started the game."""
    hand: tuple[Card, ...]
    """Your cards, sorted."""
    legal_moves: tuple[Move, ...]
    """What you may do now. Empty when another seat is to move."""
    discard: tuple[Card, ...]
    """The discard pile. Its last card is on top."""
    melds: tuple[tuple[Card, ...], ...]
    """The melds on the table, oldest first."""
    hand_sizes: tuple[int, ...]
    """How many cards each seat holds."""
    stock_size: int
    history: tuple[Event, ...] = field(repr=False)
    """All that has happened in this game, without the cards that others drew."""
    time_left: float
    """The seconds of CPU that you had left when you were asked. Infinite without a clock."""
    turn: int
    """The seat whose turn it is."""
    direction: int
    """1 when play goes to rising seat numbers, else -1."""
    pending_draw: int
    """The sum of the 7s not yet drawn."""
    wish: str | None
    """The suit that a Jack has wished for."""
    skip: bool
    """Whether an Ace was played in this turn."""
    maumau_done: bool
    """Whether this turn's play, draw, take or pass is made."""
    romme_done: bool
    """Whether this turn's meld or lay-off is made."""
    asking: int | None
    """The seat that is asked to catch a missed call."""
    finished: tuple[int, ...]
    """The seats that went out, in order."""
    idle_turns: int
    """Passes in a row. One for each player left is a stalemate."""
    turns: int
    """Turns ended so far. The limit is 100 for each seat."""
    ended: str | None
    """Why the game is over: `out`, `stalemate` or `turn_limit`."""

    def __str__(self) -> str:
        from raurau.engine import display  # it imports this module

        return display.as_text(display.view_rows(self))

    def _repr_html_(self) -> str:
        from raurau.engine import display

        return display.as_html(display.view_rows(self))

    @property
    def top(self) -> Card | None:
        """The discard pile's top card. `None` after its only card was taken."""
        return self.discard[-1] if self.discard else None

    def unseen(self) -> tuple[Card, ...]:
        """The cards that you cannot see now: those in the stock and in the other hands."""
        return cards_in(unseen_cards(self))

    def known_cards(self, seat: int) -> tuple[Card, ...]:
        """The cards that a seat took from the discard pile and has not shown since.

        For your own seat, that is your whole hand.
        """
        if seat not in range(self.rules.players):
            raise ValueError(f"the seats are 0 to {self.rules.players - 1}, not {quote(seat)}")
        return self.hand if seat == self.seat else cards_in(self._held[seat])

    def sample(self, rng: Random | Generator) -> Game:
        """A game that could be the real one, with the unseen cards dealt at random.

        Known cards are in their hands, a card that was shuffled into the stock is only in a hand
        that has drawn since, and a seat that passed could not play. Play it out to see how good a
        move is:

            game = view.sample(self.rng)
            game.apply(move)
        """
        return self._sampler.sample(rng)

    @cached_property
    def _held(self) -> list[int]:
        return held_cards(self)

    @cached_property
    def _sampler(self) -> Sampler:
        from raurau.engine.sampling import Sampler  # it imports Game, which imports this module

        return Sampler(self)
