"""The class that every bot extends."""

from __future__ import annotations

import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from raurau.events import Event
from raurau.moves import Move
from raurau.view import View


@dataclass(frozen=True)
class Result:
    """How a game ended for you."""

    seat: int
    places: tuple[int, ...]
    """Each seat's place, from 1."""

    @property
    def place(self) -> int:
        return self.places[self.seat]

    @property
    def score(self) -> float:
        """The share of opponents that you outplaced, a tie counting half."""
        return score_of(self.places, self.seat)


def score_of(places: Sequence[int], seat: int) -> float:
    mine = places[seat]
    outplaced = sum(place > mine for place in places) + (places.count(mine) - 1) / 2
    return outplaced / (len(places) - 1)


class _Kit:
    """What the SDK keeps for a bot, under one name that an author will not use by chance."""

    def __init__(self) -> None:
        self.rng = random.Random(random.getrandbits(64))
        self.notes: list[str] = []


class Bot:
    """A player. Override `choose`; all else is optional.

    One object plays many games in a row, so set up what belongs to a game in `on_game_start`.
    Your own `__init__` takes no arguments, and need not call this class's.
    """

    def choose(self, view: View) -> Move | str:
        """Return one of `view.legal_moves`, or its text.

        A turn can ask twice: for the Mau-Mau move and the Rommé move, in the order you like.
        """
        raise NotImplementedError(f"{type(self).__name__} has no method choose(self, view)")

    def should_call(self, view: View, move: Move) -> bool:
        """Whether to call "Rau" or "Rau-Rau" if `move` makes it due. There is no gain in not."""
        return True

    def should_catch(self, view: View) -> bool:
        """Whether to catch the seat `view.turn`, which has missed its call."""
        return True

    def on_game_start(self, view: View) -> None:
        """Called with your hand as dealt, before anyone has moved."""

    def on_event(self, event: Event) -> None:
        """Called for each event in order, your own too, before your next decision."""

    def on_game_end(self, result: Result) -> None:
        """Called after the game's last event."""

    def note(self, text: object) -> None:
        """Attach a note to the move that you are choosing. Only you see it, in the replay."""
        self._raurau_kit.notes.append(str(text))

    @cached_property
    def rng(self) -> random.Random:
        """Your random numbers. They are seeded for each game, so a game can be played again."""
        return self._raurau_kit.rng

    @cached_property
    def _raurau_kit(self) -> _Kit:
        return _Kit()
