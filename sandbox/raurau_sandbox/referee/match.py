"""A match: its blocks played, and joined into one result."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import tee

from raurau.engine.turns import rank_order
from raurau.record import Forfeit, Recorder
from raurau.replay import Player, Replay
from raurau.seeds import player_key
from raurau_sandbox.isolation.base import Sandbox
from raurau_sandbox.referee.benching import BENCHED, BENCHED_REASON, Bench, Position
from raurau_sandbox.referee.block import BlockRunner, BlockTask, play_blocks
from raurau_sandbox.referee.reports import BotReport, GameReport
from raurau_sandbox.referee.spec import Block, Ending, MatchSpec, PlayedGame, plan_blocks


@dataclass(frozen=True)
class MatchResult:
    replay: Replay
    """Public."""
    reports: tuple[BotReport, ...]
    """One for each entrant, and for its owner only."""
    endings: tuple[Ending, ...] = ()
    """One for each game."""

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
    """Play one match in this process.

    `on_game` is called after each game, and may raise. A failure of the sandbox raises `Outage`.
    """
    return next(play_matches([spec], lambda tasks: play_blocks(sandbox, tasks, on_game)))


def play_matches(
    specs: Iterable[MatchSpec], runner: BlockRunner, games: int | None = None
) -> Iterator[MatchResult]:
    """Split matches into blocks, have `runner` play them, and yield each match's result in order.

    The runner may work ahead on later matches. `games` cuts each match short: see `plan_blocks`.
    """
    to_play, to_collect = tee(MatchTally(spec, plan_blocks(spec, games)) for spec in specs)
    played = iter(runner(task for tally in to_play for task in tally.tasks))
    for tally in to_collect:
        for task in tally.tasks:
            tally.add(task.block, next(played))
        yield tally.result()


class MatchTally:
    """Collects the games of a match's blocks, in any order, and applies benching across them."""

    def __init__(self, spec: MatchSpec, blocks: Iterable[Block]) -> None:
        self._spec, self._bench = spec, Bench(spec.rules.players)
        self._games: dict[Position, PlayedGame] = {}
        self.tasks = [BlockTask(spec, block, self._bench) for block in blocks]

    def add(self, block: Block, games: Iterable[PlayedGame]) -> None:
        for game in games:
            position = game.record.deal, block.rotation
            self._games[position] = game
            self._bench.add(position, game.record)

    def result(self) -> MatchResult:
        """The match, with the games that have been added and the walkovers."""
        spec, games, blocks = self._spec, [], [task.block for task in self.tasks]
        seatings = {(deal, b.rotation): b.seating for b in blocks for deal in b.deals}
        for position, seating in sorted(seatings.items()):
            is_walkover = self._bench.is_walkover(position)
            if not (is_walkover or position in self._games):
                continue
            game = _unplayed(spec, position[0], seating) if is_walkover else self._games[position]
            games.append(_with_benched(game, self._bench.benched_at(position)))
        players = tuple(
            Player(entrant.name, player_key(spec.key, number))
            for number, entrant in enumerate(spec.entrants)
        )
        replay = Replay(spec.rules, players, tuple(game.record for game in games))
        by_entrant = zip(*(game.reports for game in games), strict=True)
        places = zip(*(game.record.player_places() for game in games), strict=True)
        reports = tuple(map(BotReport.of, by_entrant, places))
        return MatchResult(replay, reports, tuple(game.ending for game in games))


def _unplayed(spec: MatchSpec, deal: int, seating: tuple[int, ...]) -> PlayedGame:
    record = Recorder(spec.rules, spec.key, deal, seating).finish()
    return PlayedGame(record, (GameReport(),) * len(seating))


def _with_benched(game: PlayedGame, benched: set[int]) -> PlayedGame:
    """The game with the benched entrants placed last, whatever they did in it."""
    if not benched:
        return game
    record = game.record
    seats = [seat for seat, entrant in enumerate(record.seating) if entrant in benched]
    forfeits = [Forfeit(seat, 0, BENCHED, BENCHED_REASON) for seat in seats]
    forfeits += [forfeit for forfeit in record.forfeits if forfeit.seat not in seats]
    last = {forfeit.seat for forfeit in forfeits}
    standings = [(1, 0) if seat in last else (0, place) for seat, place in enumerate(record.places)]
    return PlayedGame(
        replace(record, forfeits=tuple(forfeits), places=tuple(rank_order(standings))),
        tuple(
            replace(report, remarks=()) if entrant in benched else report
            for entrant, report in enumerate(game.reports)
        ),
        game.ending,
    )
