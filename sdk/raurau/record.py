"""One game, written down: every shuffle and move, so that it opens without its seed."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from raurau.cards import Card, mask_of, parse_cards, write_cards
from raurau.engine.state import deal
from raurau.engine.turns import rank_order
from raurau.events import Event, MissedCall
from raurau.game import Game, game_of
from raurau.moves import Move
from raurau.rules import Rules
from raurau.seeds import deal_key, keyed_shuffle, make_key


def move_number(moves_made: int) -> int:
    """The number that people are shown for the move that follows `moves_made` others.

    Records and files count moves from 0. Every text, page and address counts them from 1.
    """
    return moves_made + 1


@dataclass(frozen=True)
class Forfeit:
    """A seat's loss by a fault, after `move` moves. `cause` is a keyword, and `reason` a text."""

    seat: int
    move: int
    cause: str
    reason: str

    @property
    def move_number(self) -> int:
        return move_number(self.move)


class Step(NamedTuple):
    """A recorded move, with the game just after it. The events show every drawn card."""

    number: int
    seat: int
    move: Move
    events: tuple[Event, ...]
    game: Game

    @property
    def move_number(self) -> int:
        return move_number(self.number)


@dataclass(frozen=True)
class GameRecord:
    """A finished game. `seating` has the player on each seat, and `places` each seat's place."""

    rules: Rules
    deal: int
    seating: tuple[int, ...]
    shuffles: tuple[str, ...]
    moves: tuple[str, ...]
    places: tuple[int, ...]
    missed_calls: tuple[int, ...] = ()
    """The numbers of the moves, from 0, at which a due call was not made."""
    forfeits: tuple[Forfeit, ...] = ()
    notes: Mapping[int, str] = field(default_factory=dict)
    """Bots' notes by move number. An arena's replays have none, since notes are private."""

    def _repr_html_(self) -> str:
        from raurau.engine.display import record_as_html  # it imports this module

        names = [f"player {player}" for player in self.seating]
        return record_as_html(self, names, f"Deal {self.deal}")

    def start(self) -> Game:
        """The game as dealt. Like each game of `steps`, it can be played on with any legal move."""
        state = deal(self.rules, self._recorded_shuffle)
        state.shuffle = self._any_shuffle
        return game_of(state)

    def steps(self) -> Iterator[Step]:
        """Replay the game move by move. An impossible move, shuffle or result is a `ValueError`."""
        state = deal(self.rules, self._recorded_shuffle)
        game, events_before = game_of(state), 0
        for number, text in enumerate(self.moves):
            seat = game.to_move or 0
            try:
                move = Move.parse(text)
                game.apply(move, call=number not in self.missed_calls)
            except ValueError as error:
                raise ValueError(f"move {move_number(number)}: {error}") from None
            history, after = game.history, state.copy()
            after.shuffle = self._any_shuffle
            yield Step(number, seat, move, history[events_before:], game_of(after))
            events_before = len(history)
        if game.is_over and not self.forfeits and tuple(game.places()) != self.places:
            raise ValueError(f"the moves lead to the places {game.places()}, not those recorded")

    @property
    def last_move_number(self) -> int:
        """A forfeit that ends the game has the number of the move that was not made."""
        return max([len(self.moves), *(forfeit.move_number for forfeit in self.forfeits)])

    def player_places(self) -> list[int]:
        """The places in the order of the replay's players."""
        return [self.places[self.seating.index(player)] for player in range(len(self.seating))]

    def _any_shuffle(self, number: int, cards: Sequence[Card]) -> list[Card]:
        """Use the recorded shuffle if it fits. A game that has left the record derives its own."""
        try:
            return self._recorded_shuffle(number, cards)
        except ValueError:
            return keyed_shuffle(make_key(self.shuffles[0]), number, cards)

    def _recorded_shuffle(self, number: int, cards: Sequence[Card]) -> list[Card]:
        if number >= len(self.shuffles):
            raise ValueError(f"shuffle {number + 1} is missing")
        recorded = parse_cards(self.shuffles[number])
        if len(recorded) != len(cards) or mask_of(recorded) != mask_of(cards):
            raise ValueError(f"shuffle {number + 1} does not hold the cards that were shuffled")
        return list(recorded)


class Recorder:
    """Deals one game of a match, and writes it down as it is played."""

    def __init__(self, rules: Rules, match_key: bytes, number: int, seating: Sequence[int]) -> None:
        self._key = deal_key(match_key, number)
        self._number, self._seating = number, tuple(seating)
        self._shuffles: list[str] = []
        self._missed_calls: list[int] = []
        self._notes: dict[int, str] = {}
        self.moves: list[str] = []
        self.forfeits: dict[int, Forfeit] = {}
        self.game = game_of(deal(rules, self._shuffle))

    @property
    def is_over(self) -> bool:
        """Whether the game has ended, or all but one seat have forfeited."""
        return self.game.is_over or len(self.forfeits) >= len(self._seating) - 1

    def apply(self, move: Move | str, call: bool = True, note: str = "") -> None:
        move = move if isinstance(move, Move) else Move.parse(move)
        self.game.apply(move, call)
        if not call and self._last_move_missed_a_call():
            self._missed_calls.append(len(self.moves))
        if note:
            self._notes[len(self.moves)] = note
        self.moves.append(str(move))

    def forfeit(self, seat: int, cause: str, reason: str) -> None:
        """Put a seat last. If the game goes on, the caller finds a stand-in for it."""
        self.forfeits.setdefault(seat, Forfeit(seat, len(self.moves), cause, reason))

    def finish(self) -> GameRecord:
        game = self.game
        played = game.places() if game.is_over else [1] * len(self._seating)
        standings = [(1, 0) if s in self.forfeits else (0, p) for s, p in enumerate(played)]
        return GameRecord(
            rules=game.rules,
            deal=self._number,
            seating=self._seating,
            shuffles=tuple(self._shuffles),
            moves=tuple(self.moves),
            places=tuple(rank_order(standings)),
            missed_calls=tuple(self._missed_calls),
            forfeits=tuple(self.forfeits.values()),
            notes=self._notes,
        )

    def _last_move_missed_a_call(self) -> bool:
        return any(isinstance(event, MissedCall) for event in self.game.history[-1:])

    def _shuffle(self, number: int, cards: Sequence[Card]) -> list[Card]:
        shuffled = keyed_shuffle(self._key, number, cards)
        self._shuffles[number:] = [write_cards(shuffled)]
        return shuffled
