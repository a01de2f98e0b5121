"""A game turn by turn, as a spectator follows it: who holds how many cards.

All of it is public and none of it needs the master, so it is cheap enough for a page.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from raurau import Caught, Drew, Event, GameRecord, MissedCall
from raurau.record import move_number

CLEAR_LEAD = 2
"""So many cards fewer than every other seat. A lead of one changes with every turn."""


class Turn(NamedTuple):
    """A seat's whole turn, from move `first` to move `last`, with the hands' sizes around it."""

    seat: int
    first: int
    last: int
    before: tuple[int, ...]
    after: tuple[int, ...]
    drawn: int
    caught_with: int | None
    """The cards that it held, 1 or 0, if it missed its call and was caught."""

    @property
    def cards_left(self) -> int:
        return self.after[self.seat]

    @property
    def shed(self) -> int:
        """How many cards smaller the hand became."""
        return self.before[self.seat] - self.cards_left


def turns_of(record: GameRecord) -> list[Turn]:
    """The turns that were played to their end."""
    game = record.start()
    state = game._state  # a view or a step for each move would take three times as long
    turns: list[Turn] = []
    seat, first, told, ended = state.turn, move_number(0), len(state.events), state.turns
    before = tuple(map(int.bit_count, state.hands))
    for made, move in enumerate(record.moves):
        game.apply(move, call=made not in record.missed_calls)
        if state.turns == ended:
            continue
        events, after = state.events[told:], tuple(map(int.bit_count, state.hands))
        drawn = sum([event.count for event in events if type(event) is Drew])
        caught_with = _cards_at_call(events) if Caught in map(type, events) else None
        turns.append(Turn(seat, first, move_number(made), before, after, drawn, caught_with))
        seat, first, before = state.turn, move_number(made + 1), after
        told, ended = len(state.events), state.turns
    return turns


def _cards_at_call(events: Sequence[Event]) -> int:
    return next(event.cards_left for event in events if isinstance(event, MissedCall))


def race_of(turns: Sequence[Turn]) -> list[Turn]:
    """The turns after which nobody is out yet."""
    return [turn for turn in turns if all(turn.after)]


def lead_changes(turns: Sequence[Turn]) -> Iterator[tuple[Turn, int]]:
    """Each turn after which a clear lead has gone from one seat to another, with that seat."""
    leader = None
    for turn in race_of(turns):
        fewest, next_fewest = sorted(turn.after)[:2]
        if next_fewest - fewest >= CLEAR_LEAD:
            previous, leader = leader, turn.after.index(fewest)
            if previous not in (None, leader):
                yield turn, leader
