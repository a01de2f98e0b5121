"""How long a tournament can take, how sharp its result will be, and what fits into a given time."""

import math
from dataclasses import dataclass, replace

from raurau_platform.brackets.formats import KNOCKOUT, MAX_DEALS, ROUND_ROBIN, Format
from raurau_platform.core.errors import Refused
from raurau_platform.stats.elo import ELO_PER_LOG_ODDS, Z_95, share_won
from raurau_sandbox import Clock
from raurau_sandbox.referee.spec import DEALS_PER_BLOCK

# Between two sensible bots. The other two are generous guesses at the referee's own time.
_DECISIONS_PER_GAME = 46
_SECONDS_PER_GAME = 0.02
_SECONDS_PER_BLOCK = 1.0
# The clock is cut to these shares of the usual one before a match is cut below so many deals.
_CLOCK_SHARES = (1, 0.5, 0.2)
_FEW_DEALS = 25


@dataclass(frozen=True)
class Plan:
    format: Format
    clock: Clock
    entries: int
    slots: int

    @property
    def matches(self) -> int:
        return self.format.match_count(self.entries)

    @property
    def seconds(self) -> float:
        """If every bot uses all its thinking time. Most use far less."""
        clock, format = self.clock, self.format
        game = 2 * clock.per_game + _DECISIONS_PER_GAME * clock.per_decision + _SECONDS_PER_GAME
        blocks = 2 * math.ceil(format.deals / DEALS_PER_BLOCK)
        match = format.games * game + blocks * _SECONDS_PER_BLOCK
        return match * sum(math.ceil(matches / self.slots) for matches in self._batches())

    @property
    def elo_gap(self) -> float:
        """The least gap between two entries that the standings will call real."""
        if self.format.kind == KNOCKOUT:
            variance = 4 / self.format.games
        else:
            variance = 8 / (self.format.games * self.format.round_count(self.entries))
        return Z_95 * ELO_PER_LOG_ODDS * math.sqrt(variance)

    @property
    def winning_share(self) -> float:
        """That gap, as the share of their games that the better bot would win."""
        return share_won(self.elo_gap)

    @property
    def is_hurried(self) -> bool:
        return self.clock.per_game < Clock.per_game or self.clock.per_decision < Clock.per_decision

    def _batches(self) -> list[int]:
        """How many matches can be played side by side, one batch after the other."""
        rounds = self.format.round_count(self.entries)
        if self.format.kind == ROUND_ROBIN:
            return [self.matches]
        if self.format.kind == KNOCKOUT:
            later = [2**n for n in range(rounds - 1)]
            return [self.matches - sum(later), *later]
        return [self.entries // 2] * rounds


def propose(format: Format, entries: int, slots: int, seconds: float) -> Plan:
    """The most deals that fit, on the most generous clock that still allows a fair number."""
    usual, best = Clock(), None
    for share in _CLOCK_SHARES:
        clock = replace(
            usual, per_game=usual.per_game * share, per_decision=usual.per_decision * share
        )
        deals = [*range(MAX_DEALS, _FEW_DEALS, -5), *range(_FEW_DEALS, 0, -1)]
        plans = (Plan(replace(format, deals=n), clock, entries, slots) for n in deals)
        best = next((plan for plan in plans if plan.seconds <= seconds), None)
        if best and best.format.deals >= _FEW_DEALS:
            break
    if best is None:
        raise Refused(
            f"{format.match_count(entries):,} matches do not fit into that time. "
            "Allow more, add workers, or choose a format with fewer matches."
        )
    return best
