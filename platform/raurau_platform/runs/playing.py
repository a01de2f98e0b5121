"""Playing a run, a few seconds at a time, so that a long one never keeps a slot from others."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from raurau import GameRecord
from raurau_platform.drafts.files import BotFiles
from raurau_platform.runs import faults
from raurau_platform.runs.faults import Fault
from raurau_platform.runs.models import Run
from raurau_sandbox import (
    Bundle,
    BundleError,
    Entrant,
    MatchSpec,
    Remark,
    Sandbox,
    UploadLimits,
    read_upload,
)
from raurau_sandbox.referee.block import Referee
from raurau_sandbox.referee.spec import Block, plan_blocks, trusting
from raurau_sandbox.referee.trial import fault_cause, play_until_fault

DRAFT = 0
"""The draft's index among a run's players."""

_PART_SECONDS = 4
_SLOWEST_PART_SECONDS = 8
_DECISIONS_IN_A_GAME = 25
_PLAYINGS_TO_MEASURE = 4  # of a game: once as it is, and again for each habit that shows in it
# The files passed the arena's limits when they were stored.
_NO_LIMITS = UploadLimits(sent=2**31, unpacked=2**31, files=2**31)


@dataclass(frozen=True)
class Played:
    number: int
    record: GameRecord
    remarks: tuple[Remark, ...]


@dataclass(frozen=True)
class Part:
    spec: MatchSpec | None
    """None if the files are no bot."""
    games: list[Played]
    fault: Fault | None

    @property
    def deals(self) -> int:
        return self.spec.deals if self.spec else 0


def play_part(
    sandbox: Sandbox, run: Run, files: BotFiles, opponent: Bundle, on_game: Callable[[], object]
) -> Part:
    """Play a run's next deals, up to the draft's first fault."""
    try:
        bundle = read_upload("draft.zip", files.zip(), _NO_LIMITS)
    except BundleError as error:
        return Part(None, [], faults.unreadable(files, error))
    spec = _spec(run, bundle, opponent)
    tables = [(spec, block) for block in plan_blocks(spec)]
    games, fault = [], None
    for (_, block), game in play_until_fault(sandbox, tables, on_game):
        number = game.record.deal * spec.rules.players + block.rotation + 1
        games.append(Played(number, game.record, game.reports[DRAFT].remarks))
        if cause := fault_cause(game):
            fault = _fault_of(sandbox, spec, block, games[-1], cause, files)
    return Part(spec, games, fault)


def _spec(run: Run, bundle: Bundle, opponent: Bundle) -> MatchSpec:
    # Starting sandboxes is most of a short run's time, and the SDK's own bots need none.
    others = [trusting(Entrant("", opponent))] * (run.rules.players - 1)
    entrants = [Entrant("", bundle), *others]
    return MatchSpec(run.rules, entrants, _next_deals(run), run.key, run.clock, run.deals_played)


def _next_deals(run: Run) -> int:
    """As many deals as fit a part even on a full clock, or more once the bot has proved quick."""
    a_game = run.clock.per_game + _DECISIONS_IN_A_GAME * run.clock.per_decision
    a_game *= 1 if run.coaching is None else _PLAYINGS_TO_MEASURE
    safe = _SLOWEST_PART_SECONDS / (a_game * run.rules.players)
    measured = _PART_SECONDS * run.deals_played / max(run.seconds, 0.001)
    # A boss fight is judged after each part, so small ones let it end early.
    most = min(run.deals - run.deals_played, max(50, run.deals_played))
    return min(int(max(1, safe, measured)), most)


def _fault_of(
    sandbox: Sandbox, spec: MatchSpec, block: Block, game: Played, cause: str, files: BotFiles
) -> Fault:
    fault = faults.fault_in_game(cause, game.remarks[-1], game.number, files)
    if cause != "illegal":
        return fault
    draft, *others = spec.entrants
    raising = replace(draft, bundle=faults.raising_at_illegal_moves(draft.bundle))
    with Referee(sandbox, replace(spec, entrants=[raising, *others]), block) as referee:
        again = referee.play(game.record.deal).reports[DRAFT].remarks
    is_same = again and again[-1].fault and again[-1].move_number == fault.move
    return faults.with_line(fault, again[-1], files) if is_same else fault
