"""Benching: after three faults in a match, a bot forfeits the rest of it.

`benching_games` holds the rule. Blocks are played in parallel, so a game can be played and later
turn out to be a walkover. Its faults then do not count.
"""

from collections import Counter
from collections.abc import Mapping, Sized

from raurau import GameRecord

MAX_FAULTS = 3
BENCHED = "benched"
BENCHED_REASON = f"had {MAX_FAULTS} faults in this match"

Position = tuple[int, int]
"""A game's deal and rotation, by which a replay is sorted."""


def benching_games(games: Mapping[Position, GameRecord], players: int) -> dict[int, Position]:
    """For each benched entrant, the game in which it made its third fault."""
    faults = Counter[int]()
    benched: dict[int, Position] = {}
    for position in sorted(games):
        if is_walkover(benched, players):
            break
        for entrant in _at_fault(games[position]):
            faults[entrant] += 1
            if faults[entrant] == MAX_FAULTS:
                benched[entrant] = position
    return benched


def is_walkover(benched: Sized, players: int) -> bool:
    """Whether too few bots are left for a game."""
    return len(benched) >= players - 1


def _at_fault(game: GameRecord) -> set[int]:
    return {game.seating[forfeit.seat] for forfeit in game.forfeits if forfeit.cause != BENCHED}


class Bench:
    """Tracks who is benched, from the games known so far. They may be added in any order.

    More games can only bench a bot sooner, or turn later games into walkovers. So it is safe to
    skip games on partial knowledge: they would not have counted anyway.
    """

    def __init__(self, players: int) -> None:
        self._players = players
        self._games: dict[Position, GameRecord] = {}
        self._benched_after: dict[int, Position] = {}

    def add(self, position: Position, game: GameRecord) -> None:
        if _at_fault(game) - self.benched_at(position):  # no other game can change anything
            # A new dict, since the pool's thread may be pickling the old one.
            self._games = self._games | {position: game}
            self._benched_after = benching_games(self._games, self._players)

    def benched_at(self, position: Position) -> set[int]:
        return {entrant for entrant, last in self._benched_after.items() if last < position}

    def is_walkover(self, position: Position) -> bool:
        return is_walkover(self.benched_at(position), self._players)
