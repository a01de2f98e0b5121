"""A match on one's own machine."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from raurau import GameRecord, Rules
from raurau.seeds import make_key
from raurau_platform.workbench.bots import read_entrants
from raurau_platform.workbench.pool import playing
from raurau_platform.workbench.terminal import ProgressBar
from raurau_sandbox import (
    Clock,
    MatchResult,
    MatchSpec,
    Remark,
    Sandbox,
    plan_blocks,
)
from raurau_sandbox.referee.match import Scoresheet
from raurau_sandbox.referee.spec import PlayedGame


@dataclass(frozen=True)
class PlayOptions:
    """All that decides a match's games, but for the bots."""

    rules: Rules
    clock: Clock
    seed: str

    def spec(self, sources: Sequence[str], games: int) -> MatchSpec:
        deals = math.ceil(games / self.rules.players)
        return MatchSpec(self.rules, read_entrants(sources), deals, make_key(self.seed), self.clock)


def play_locally(sandbox: Sandbox, spec: MatchSpec, games: int, cores: int) -> MatchResult:
    """As the arena would play it, but the replay keeps the bots' notes."""
    sheet, blocks = Scoresheet(spec), plan_blocks(spec, games)
    # Asked as each is handed out, or a broken bot would go on crashing in every block.
    tasks = (
        (spec, block)
        for block in blocks
        if not sheet.bench.is_walkover((block.deals[0], block.rotation))
    )
    with (
        ProgressBar("Playing", games) as progress,
        playing(sandbox, tasks, min(cores, len(blocks)), progress.advance) as results,
    ):
        for result in results:
            sheet.add(result.block, map(_with_notes, result.games))
    return sheet.result(blocks)


def _with_notes(game: PlayedGame) -> PlayedGame:
    remarks = (remark for report in game.reports for remark in report.remarks)
    return replace(game, record=add_notes(game.record, remarks))


def add_notes(record: GameRecord, remarks: Iterable[Remark]) -> GameRecord:
    """The note on an illegal move is left out, since the record does not hold that move."""
    notes = {
        remark.move: remark.note
        for remark in remarks
        if remark.note and not remark.fault and remark.move < len(record.moves)
    }
    return replace(record, notes=notes)
