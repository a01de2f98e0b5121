"""A match on one's own machine."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from raurau import GameRecord, Rules
from raurau.seeds import make_key
from raurau_platform.workbench.bots import read_entrants
from raurau_platform.workbench.pool import playing
from raurau_platform.workbench.terminal import ProgressBar
from raurau_sandbox import (
    Block,
    BlockResult,
    Clock,
    MatchResult,
    MatchSpec,
    Remark,
    Sandbox,
    merge_blocks,
    plan_blocks,
)
from raurau_sandbox.referee.spec import MOST_FAULTS, PlayedGame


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
    tasks = [(spec, block) for block in plan_blocks(spec, games)]
    with (
        ProgressBar("Playing", games) as progress,
        playing(sandbox, tasks, min(cores, len(tasks)), progress.advance) as results,
    ):
        played = [_with_notes(result) for result in _while_contested(results)]
    # `merge_blocks` makes walkovers of the rest, and needs only their deals and seatings for it.
    rest = [_placeholder(block, played[0].games[0]) for _, block in tasks[len(played) :]]
    return merge_blocks(spec, played + rest)


def _while_contested(results: Iterable[BlockResult]) -> Iterator[BlockResult]:
    """Stop once all bots but one are benched, or a broken bot would crash in every block."""
    faults: Counter[int] = Counter()
    for result in results:
        yield result
        seating = result.block.seating
        faults.update(seating[f.seat] for game in result.games for f in game.record.forfeits)
        benched = sum(count >= MOST_FAULTS for count in faults.values())
        if min(benched, result.block.rotation) >= len(seating) - 1:
            return


def _placeholder(block: Block, like: PlayedGame) -> BlockResult:
    records = (
        replace(like.record, deal=d, seating=block.seating, forfeits=()) for d in block.deals
    )
    return BlockResult(block, tuple(replace(like, record=record) for record in records))


def _with_notes(result: BlockResult) -> BlockResult:
    games = []
    for game in result.games:
        remarks = (remark for report in game.reports for remark in report.remarks)
        games.append(replace(game, record=add_notes(game.record, remarks)))
    return replace(result, games=tuple(games))


def add_notes(record: GameRecord, remarks: Iterable[Remark]) -> GameRecord:
    """The note on an illegal move is left out, since the record does not hold that move."""
    notes = {
        remark.move: remark.note
        for remark in remarks
        if remark.note and not remark.fault and remark.move < len(record.moves)
    }
    return replace(record, notes=notes)
