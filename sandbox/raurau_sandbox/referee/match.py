"""A match: its blocks played, and joined into one result."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass, replace

from raurau.record import Forfeit, Recorder
from raurau.replay import Player, Replay
from raurau.seeds import player_key
from raurau.turns import rank_order
from raurau_sandbox.isolation.base import Sandbox
from raurau_sandbox.referee.block import Referee
from raurau_sandbox.referee.reports import BotReport, GameReport
from raurau_sandbox.referee.spec import (
    BENCHED,
    MOST_FAULTS,
    Block,
    BlockResult,
    MatchSpec,
    PlayedGame,
    plan_blocks,
)

# A game's deal and rotation, by which a replay is sorted.
_Position = tuple[int, int]


@dataclass(frozen=True)
class MatchResult:
    replay: Replay
    """Public."""
    reports: tuple[BotReport, ...]
    """One for each entrant, and for its owner only."""

    def forfeits(self) -> list[Counter[str]]:
        """For each entrant, its forfeits by cause."""
        causes = [Counter[str]() for _ in self.reports]
        for game in self.replay.games:
            for forfeit in game.forfeits:
                causes[game.seating[forfeit.seat]][forfeit.cause] += 1
        return causes


def play_match(
    sandbox: Sandbox, spec: MatchSpec, on_game: Callable[[], object] | None = None
) -> MatchResult:
    """Raises `Outage` for a fault of ours. `on_game` is called after each game, and may raise."""
    tally, blocks = _Tally(spec), plan_blocks(spec)
    with ExitStack() as cleanup:
        referees = (cleanup.enter_context(Referee(sandbox, spec, block)) for block in blocks)
        upcoming = next(referees, None)
        for block in blocks:
            referee, upcoming = upcoming, next(referees, None)
            assert referee
            for deal in block.deals:
                if tally.is_walkover((deal, block.rotation)):
                    tally.add(block, _unplayed(spec, deal, block.seating))
                else:
                    tally.add(block, referee.play(deal))
                    if upcoming:  # bots and referee take turns, so a core is free for this
                        upcoming.warm_up()
                if on_game:
                    on_game()
            referee.close()
    return tally.result()


def merge_blocks(spec: MatchSpec, results: Iterable[BlockResult]) -> MatchResult:
    """Join blocks, given in any order, into just what `play_match` would have returned."""
    tally = _Tally(spec)
    for result in results:
        for game in result.games:
            tally.add(result.block, game)
    return tally.result()


class _Tally:
    """A match's games. A block knows only its own faults, so here they are counted across all.

    They count in the order of the replay, whatever order the games were played in.
    """

    def __init__(self, spec: MatchSpec) -> None:
        self._spec = spec
        self._games: dict[_Position, PlayedGame] = {}
        self._first_faults: dict[int, list[_Position]] = defaultdict(list)

    def add(self, block: Block, game: PlayedGame) -> None:
        position = (game.record.deal, block.rotation)
        self._games[position] = game
        for forfeit in game.record.forfeits:
            faults = self._first_faults[block.seating[forfeit.seat]]
            faults[:] = sorted([*faults, position])[:MOST_FAULTS]

    def _benched(self, position: _Position) -> set[int]:
        return {
            entrant
            for entrant, faults in self._first_faults.items()
            if len(faults) == MOST_FAULTS and faults[-1] < position
        }

    def is_walkover(self, position: _Position) -> bool:
        """Whether too few bots are left by then for a game."""
        return len(self._benched(position)) >= self._spec.rules.players - 1

    def result(self) -> MatchResult:
        spec, games = self._spec, []
        for position, game in sorted(self._games.items()):
            if self.is_walkover(position):
                game = _unplayed(spec, game.record.deal, game.record.seating)
            games.append(_with_benched(game, self._benched(position)))
        players = tuple(
            Player(entrant.name, player_key(spec.key, number))
            for number, entrant in enumerate(spec.entrants)
        )
        replay = Replay(spec.rules, players, tuple(game.record for game in games))
        by_entrant = zip(*(game.reports for game in games), strict=True)
        return MatchResult(replay, tuple(map(BotReport.of, by_entrant)))


def _unplayed(spec: MatchSpec, deal: int, seating: tuple[int, ...]) -> PlayedGame:
    record = Recorder(spec.rules, spec.key, deal, seating).finish()
    return PlayedGame(record, (GameReport(),) * len(seating))


def _with_benched(game: PlayedGame, benched: set[int]) -> PlayedGame:
    """The game with these entrants last, whatever they did in it."""
    if not benched:
        return game
    record = game.record
    seats = [seat for seat, entrant in enumerate(record.seating) if entrant in benched]
    forfeits = [Forfeit(seat, 0, *BENCHED) for seat in seats]
    forfeits += [forfeit for forfeit in record.forfeits if forfeit.seat not in seats]
    last = {forfeit.seat for forfeit in forfeits}
    standings = [(1, 0) if seat in last else (0, place) for seat, place in enumerate(record.places)]
    return PlayedGame(
        replace(record, forfeits=tuple(forfeits), places=tuple(rank_order(standings))),
        tuple(
            replace(report, remarks=()) if entrant in benched else report
            for entrant, report in enumerate(game.reports)
        ),
    )
