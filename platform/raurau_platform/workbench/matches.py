"""A match on one's own machine."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from raurau import GameRecord, Rules
from raurau.seeds import make_key
from raurau_platform.workbench.bots import read_entrants
from raurau_platform.workbench.pool import playing
from raurau_platform.workbench.terminal import Progress
from raurau_sandbox import (
    BlockResult,
    Clock,
    MatchResult,
    MatchSpec,
    Remark,
    Sandbox,
    merge_blocks,
    plan_blocks,
)
from raurau_sandbox.reports import GameReport


@dataclass(frozen=True)
class Terms:
    """All that decides a match's games, but for the bots."""

    rules: Rules
    clock: Clock
    seed: str

    def spec(self, sources: Sequence[str], games: int) -> MatchSpec:
        deals = math.ceil(games / self.rules.players)
        return MatchSpec(self.rules, read_entrants(sources), deals, make_key(self.seed), self.clock)


def play_locally(sandbox: Sandbox, spec: MatchSpec, games: int, cores: int) -> MatchResult:
    """As the arena would play it, but the replay keeps the bots' notes."""
    tasks = [(spec, block) for block in plan_blocks(spec, games)]
    with (
        Progress("Playing", games) as progress,
        playing(sandbox, tasks, min(cores, len(tasks)), progress.advance) as results,
    ):
        blocks = [_with_notes(result) for result in results]
    return merge_blocks(spec, blocks)


def _with_notes(result: BlockResult) -> BlockResult:
    games = (replace(game, record=_noted(game.record, game.reports)) for game in result.games)
    return replace(result, games=tuple(games))


def _noted(record: GameRecord, reports: Iterable[GameReport]) -> GameRecord:
    return add_notes(record, (remark for report in reports for remark in report.remarks))


def add_notes(record: GameRecord, remarks: Iterable[Remark]) -> GameRecord:
    """The note on an illegal move is left out, since the record does not hold that move."""
    notes: Mapping[int, str] = {
        remark.move: remark.note
        for remark in remarks
        if remark.note and not remark.fault and remark.move < len(record.moves)
    }
    return replace(record, notes=notes)
