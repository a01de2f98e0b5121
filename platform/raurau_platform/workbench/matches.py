"""A match on one's own machine."""

import math
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace

from raurau import GameRecord, Rules
from raurau.seeds import make_key
from raurau_platform.workbench.bots import check_params, read_entrants
from raurau_platform.workbench.pool import CtrlC, block_pool
from raurau_platform.workbench.terminal import ProgressBar
from raurau_sandbox import Clock, Entrant, MatchResult, MatchSpec, Remark, Sandbox, play_matches
from raurau_sandbox.referee.spec import PlayedGame, plan_blocks


@dataclass(frozen=True)
class PlayOptions:
    """The rules, clock and seed: everything but the bots that decides a match's games."""

    rules: Rules
    clock: Clock
    seed: str

    def spec(self, sources: Sequence[str], games: int) -> MatchSpec:
        return self._spec(read_entrants(sources), games)

    def duels(self, source: str, opponents: Sequence[str], games: int) -> list[MatchSpec]:
        """One bot against each of several, all on the same deals."""
        bot, *others = read_entrants([source, *opponents])
        return [self._spec([bot, other], games) for other in others]

    def _spec(self, entrants: Sequence[Entrant], games: int) -> MatchSpec:
        deals = math.ceil(games / self.rules.players)
        return MatchSpec(self.rules, entrants, deals, make_key(self.seed), self.clock)


def play_locally(
    sandbox: Sandbox,
    specs: Sequence[MatchSpec],
    games: int,
    cores: int,
    ctrl_c: CtrlC | None = None,
) -> list[MatchResult]:
    """Play `games` games of each match as the arena would, but keep the bots' notes.

    With `ctrl_c`, that key ends the matches early. Only those that have a game by then are given.
    """
    entrants = {entrant.name: entrant for spec in specs for entrant in spec.entrants}
    check_params(sandbox, list(entrants.values()), specs[0].clock)
    cores = min(cores, sum(len(plan_blocks(spec, games)) for spec in specs))
    with (
        ProgressBar("Playing", games * len(specs)) as progress,
        ctrl_c or nullcontext(),
        block_pool(sandbox, cores, progress.advance, ctrl_c) as pool,
    ):
        matches = play_matches(specs, lambda tasks: map(with_notes, pool(tasks)), games)
        results = [result for result in matches if result.replay.games]
    if not results:
        raise KeyboardInterrupt
    return results


def with_notes(games: list[PlayedGame]) -> list[PlayedGame]:
    return [
        replace(
            game, record=add_notes(game.record, (r for own in game.reports for r in own.remarks))
        )
        for game in games
    ]


def add_notes(record: GameRecord, remarks: Iterable[Remark]) -> GameRecord:
    """Copy a bot's notes into a record, except one on an illegal move, which is not recorded."""
    notes = {
        remark.move: remark.note
        for remark in remarks
        if remark.note and not remark.fault and remark.move < len(record.moves)
    }
    return replace(record, notes=notes)
