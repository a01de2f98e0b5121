"""Tries out a bot for someone who is waiting: an upload's check, or a run in the editor."""

from collections.abc import Callable, Sequence

from raurau_sandbox.isolation.base import Sandbox
from raurau_sandbox.referee.block import Referee
from raurau_sandbox.referee.spec import Block, MatchSpec, PlayedGame

Table = tuple[MatchSpec, Block]


def play_until_fault(
    sandbox: Sandbox, tables: Sequence[Table], on_game: Callable[[], object] = lambda: None
) -> list[tuple[Table, PlayedGame]]:
    """Play these blocks in order, up to and including the first fault of entrant 0.

    Starting a container is most of what a few games cost, so each bot keeps its sandbox and is only
    loaded anew for the next block. Its earlier self may then be in its way, for example by holding
    memory. So a later block that has any fault is played again, in fresh sandboxes.
    """
    played: list[tuple[Table, PlayedGame]] = []
    with Referee(sandbox, *tables[0]) as referee:
        for table in tables:
            games = _play_block(referee, table, on_game)
            if played and any(game.record.forfeits for game in games):
                referee.stop_bots()
                games = _play_block(referee, table, on_game)
            played += [(table, game) for game in games]
            if fault_cause(games[-1]):
                break
    return played


def fault_cause(game: PlayedGame) -> str | None:
    """Why entrant 0 forfeited this game, if it did."""
    record = game.record
    return next((each.cause for each in record.forfeits if record.seating[each.seat] == 0), None)


def _play_block(referee: Referee, table: Table, on_game: Callable[[], object]) -> list[PlayedGame]:
    referee.move_to(*table)
    games = []
    for deal in table[1].deals:
        games.append(referee.play(deal))
        on_game()
        if fault_cause(games[-1]):
            break
    return games
