"""The check that an upload gets before it may play."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from raurau import Rules
from raurau_sandbox.isolation.base import Sandbox
from raurau_sandbox.referee.clock import Clock
from raurau_sandbox.referee.reports import TEXT_PER_GAME, printable
from raurau_sandbox.referee.spec import TRUSTED_GREEDY, Block, Entrant, MatchSpec
from raurau_sandbox.referee.trial import Table, play_until_fault
from raurau_sandbox.uploads.bot_class import describe_bot
from raurau_sandbox.uploads.bundle import Bundle
from raurau_sandbox.uploads.languages import native_libraries

_SEED = b"check"
_DEALS = 3
# The bot is entrant 0. For the ladders it starts at a small table, and sits third at a large one.
_LADDER_TABLES = ((Rules(2), (0, 1)), (Rules(4), (1, 2, 0, 3)))
_DEFAULT_CLOCK = Clock()


@dataclass(frozen=True)
class Verdict:
    ok: bool
    message: str
    log: str
    """What the bot printed and, if it failed, its traceback. For its owner only."""


def check_bundle(
    sandbox: Sandbox, bundle: Bundle, clock: Clock = _DEFAULT_CLOCK, duel_rules: Rules | None = None
) -> Verdict:
    """Play a few games against house bots, and stop at the first fault. May raise `Outage`.

    With `duel_rules`, it is the check for a tournament: duels by those rules, from both seats.
    """
    tables = ((duel_rules, (0, 1)), (duel_rules, (1, 0))) if duel_rules else _LADDER_TABLES
    verdict = _play(sandbox, bundle, clock, tables)
    if libraries := native_libraries(bundle):
        warning = (
            f"Warning: {printable(libraries[0])} is a native library, which loads in some "
            "sandboxes and not in others. Compile to WebAssembly instead: see `raurau build`."
        )
        return replace(verdict, message=f"{verdict.message} {warning}")
    return verdict


def _play(
    sandbox: Sandbox, bundle: Bundle, clock: Clock, tables: Sequence[tuple[Rules, tuple[int, ...]]]
) -> Verdict:
    log, bot = "", describe_bot(bundle)
    blocks = [_table(bundle, clock, *table) for table in tables]
    for (spec, _), game in play_until_fault(sandbox, blocks):
        remarks = game.reports[0].remarks
        log = log[-TEXT_PER_GAME:] + "".join(remark.log for remark in remarks)
        if fault := next((remark for remark in remarks if remark.fault), None):
            when = f"at move {fault.move_number} of a game at {spec.rules.players} seats"
            when = when if game.reports[0].decisions else "before its first move"
            log = log.removesuffix(f"{fault.fault}\n")  # the message has that line
            return Verdict(False, f"Failed {when}, as {bot}. {fault.fault}", log)
    games, seats = _DEALS * len(tables), " and ".join(sorted({str(r.players) for r, _ in tables}))
    return Verdict(True, f"{bot} played {games} games at {seats} seats with no fault.", log)


def _table(bundle: Bundle, clock: Clock, rules: Rules, seating: tuple[int, ...]) -> Table:
    entrants = [Entrant("", bundle), *[TRUSTED_GREEDY] * (rules.players - 1)]
    return MatchSpec(rules, entrants, _DEALS, _SEED, clock), Block(range(_DEALS), 0, seating)
