"""A match: its blocks played, and joined into one result."""

from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass, replace

from raurau.record import Forfeit, Recorder
from raurau.replay import Player, Replay
from raurau.seeds import player_key
from raurau.turns import rank_order
from raurau_sandbox.isolation.base import Sandbox
from raurau_sandbox.referee.benching import BENCHED, BENCHED_REASON, Bench, Position
from raurau_sandbox.referee.block import Referee
from raurau_sandbox.referee.reports import BotReport, GameReport
from raurau_sandbox.referee.spec import (
    Block,
    BlockResult,
    MatchSpec,
    PlayedGame,
    plan_blocks,
)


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
    sheet, blocks = Scoresheet(spec), plan_blocks(spec)
    with ExitStack() as cleanup:
        referees = (cleanup.enter_context(Referee(sandbox, spec, block)) for block in blocks)
        upcoming = next(referees, None)
        for block in blocks:
            referee, upcoming = upcoming, next(referees, None)
            assert referee
            for deal in block.deals:
                if not sheet.bench.is_walkover((deal, block.rotation)):
                    sheet.add(block, [referee.play(deal)])
                    if upcoming:  # bots and referee take turns, so a core is free for this
                        upcoming.warm_up()
                if on_game:
                    on_game()
            referee.close()
    return sheet.result(blocks)


def merge_blocks(spec: MatchSpec, results: Iterable[BlockResult]) -> MatchResult:
    """Join blocks, given in any order, into just what `play_match` would have returned."""
    sheet, blocks = Scoresheet(spec), []
    for result in results:
        sheet.add(result.block, result.games)
        blocks.append(result.block)
    return sheet.result(blocks)


class Scoresheet:
    """A match's games as they come in. A block knows only its own faults; this knows them all."""

    def __init__(self, spec: MatchSpec) -> None:
        self._spec = spec
        self._games: dict[Position, PlayedGame] = {}
        self.bench = Bench(spec.rules.players)

    def add(self, block: Block, games: Iterable[PlayedGame]) -> None:
        for game in games:
            position = game.record.deal, block.rotation
            self._games[position] = game
            self.bench.add(position, game.record)

    def result(self, blocks: Iterable[Block]) -> MatchResult:
        """Of these blocks. All their games must have been added, but for the walkovers."""
        spec, games = self._spec, []
        seatings = {(deal, b.rotation): b.seating for b in blocks for deal in b.deals}
        for position, seating in sorted(seatings.items()):
            is_void = self.bench.is_walkover(position)
            game = _unplayed(spec, position[0], seating) if is_void else self._games[position]
            games.append(_with_benched(game, self.bench.benched_at(position)))
        players = tuple(
            Player(entrant.name, player_key(spec.key, number))
            for number, entrant in enumerate(spec.entrants)
        )
        replay = Replay(spec.rules, players, tuple(game.record for game in games))
        by_entrant = zip(*(game.reports for game in games), strict=True)
        places = zip(*(game.record.player_places() for game in games), strict=True)
        return MatchResult(replay, tuple(map(BotReport.of, by_entrant, places)))


def _unplayed(spec: MatchSpec, deal: int, seating: tuple[int, ...]) -> PlayedGame:
    record = Recorder(spec.rules, spec.key, deal, seating).finish()
    return PlayedGame(record, (GameReport(),) * len(seating))


def _with_benched(game: PlayedGame, benched: set[int]) -> PlayedGame:
    """The game with these entrants last, whatever they did in it."""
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
    )
