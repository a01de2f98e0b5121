"""Benching: after three faults in a match, a bot forfeits the rest of it.

`last_faults` is the whole rule. Blocks are played side by side, so a game can be played and then
turn out to be void. Its faults then count for nothing.
"""

from collections import Counter
from collections.abc import Mapping, Sized

from raurau import GameRecord

MOST_FAULTS = 3
BENCHED = "benched"
BENCHED_REASON = f"had {MOST_FAULTS} faults in this match"

Position = tuple[int, int]
"""A game's deal and rotation, by which a replay is sorted."""


def last_faults(games: Mapping[Position, GameRecord], players: int) -> dict[int, Position]:
    """For each entrant that is benched, the game after which it is."""
    faults = Counter[int]()
    benched: dict[int, Position] = {}
    for position in sorted(games):
        if is_walkover(benched, players):
            break
        for entrant in _at_fault(games[position]):
            faults[entrant] += 1
            if faults[entrant] == MOST_FAULTS:
                benched[entrant] = position
    return benched


def is_walkover(benched: Sized, players: int) -> bool:
    """Whether too few bots are left for a game."""
    return len(benched) >= players - 1


def _at_fault(game: GameRecord) -> set[int]:
    return {game.seating[forfeit.seat] for forfeit in game.forfeits if forfeit.cause != BENCHED}


class Bench:
    """`last_faults` of the games known so far, which may be added in any order.

    More games can only bench a bot sooner, or void the games in which it would sit out. So what a
    referee skips on the word of its own block would not have counted anyway.
    """

    def __init__(self, players: int) -> None:
        self._players = players
        self._games: dict[Position, GameRecord] = {}
        self._last_faults: dict[int, Position] = {}

    def add(self, position: Position, game: GameRecord) -> None:
        if _at_fault(game) - self.benched_at(position):  # no other game can change anything
            self._games[position] = game
            self._last_faults = last_faults(self._games, self._players)

    def benched_at(self, position: Position) -> set[int]:
        return {entrant for entrant, last in self._last_faults.items() if last < position}

    def is_walkover(self, position: Position) -> bool:
        return is_walkover(self.benched_at(position), self._players)
