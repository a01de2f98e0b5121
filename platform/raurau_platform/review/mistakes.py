"""The places in a game at which a player shows a bad habit."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from raurau import Game, GameRecord
from raurau_platform.review.findings import Place
from raurau_platform.review.habits import Choice, Habit
from raurau_platform.review.own_moves import own_moves


class Decision(NamedTuple):
    """A recorded move, with the game just before it. `number` counts from 0."""

    number: int
    seat: int
    game: Game
    choice: Choice


class StudiedGame:
    """A game, and the seat whose moves in it are reviewed."""

    def __init__(self, place: Place, record: GameRecord, player: int) -> None:
        self.place, self.record, self.seat = place, record, record.seating.index(player)
        self.decisions = [
            Decision(number, seat, game, Choice(move, number not in record.missed_calls))
            for game, (number, seat, move, _, _) in own_moves(record)
        ]
        self.own_decisions = [each for each in self.decisions if each.seat == self.seat]


class Mistake(NamedTuple):
    habit: Habit
    studied: StudiedGame
    decision: Decision
    better: Choice


def find_mistakes(studied: StudiedGame, habits: Sequence[Habit]) -> Iterator[Mistake]:
    for decision in studied.own_decisions:
        view = decision.game.view(decision.seat)
        for habit in habits:
            if (better := habit.better(view, decision.choice)) != decision.choice:
                yield Mistake(habit, studied, decision, better)
