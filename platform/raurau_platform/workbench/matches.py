"""A match on one's own machine."""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from raurau import GameRecord, Rules
from raurau.seeds import make_key
from raurau_platform.workbench.bots import check_params, read_entrants
from raurau_platform.workbench.pool import Task, playing
from raurau_platform.workbench.terminal import ProgressBar
from raurau_sandbox import (
    Clock,
    Entrant,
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
        return self._spec(read_entrants(sources), games)

    def duels(self, source: str, opponents: Sequence[str], games: int) -> list[MatchSpec]:
        """One bot against each of several, all on the same deals."""
        bot, *others = read_entrants([source, *opponents])
        return [self._spec([bot, other], games) for other in others]

    def _spec(self, entrants: Sequence[Entrant], games: int) -> MatchSpec:
        deals = math.ceil(games / self.rules.players)
        return MatchSpec(self.rules, entrants, deals, make_key(self.seed), self.clock)


def play_locally(sandbox: Sandbox, spec: MatchSpec, games: int, cores: int) -> MatchResult:
    """As the arena would play it, but the replay keeps the bots' notes."""
    return play_matches(sandbox, [spec], games, cores)[0]


def play_matches(
    sandbox: Sandbox, specs: Sequence[MatchSpec], games: int, cores: int
) -> list[MatchResult]:
    """`games` of each. They share the cores."""
    entrants = {entrant.name: entrant for spec in specs for entrant in spec.entrants}
    check_params(sandbox, list(entrants.values()), specs[0].clock)
    matches = [(spec, Scoresheet(spec), plan_blocks(spec, games)) for spec in specs]
    handed_out = deque[Scoresheet]()

    def tasks() -> Iterator[Task]:
        for spec, sheet, blocks in matches:
            for block in blocks:
                # Asked as each is handed out, or a broken bot would go on crashing in every block.
                if not sheet.bench.is_walkover((block.deals[0], block.rotation)):
                    handed_out.append(sheet)
                    yield spec, block

    cores = min(cores, sum(len(blocks) for _, _, blocks in matches))
    with (
        ProgressBar("Playing", games * len(specs)) as progress,
        playing(sandbox, tasks(), cores, progress.advance) as results,
    ):
        for result in results:
            handed_out.popleft().add(result.block, map(_with_notes, result.games))
    return [sheet.result(blocks) for _, sheet, blocks in matches]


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
