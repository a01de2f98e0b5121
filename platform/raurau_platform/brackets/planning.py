"""How long a tournament can take, how sharp its result will be, and what fits into a given time."""

import math
from dataclasses import dataclass, replace

from raurau.rules import TURNS_PER_SEAT
from raurau_platform.brackets.formats import KNOCKOUT, MAX_DEALS, ROUND_ROBIN, Format
from raurau_platform.core.errors import Refused
from raurau_platform.stats.elo import ELO_PER_LOG_ODDS, Z_95, expected_score
from raurau_sandbox import Clock
from raurau_sandbox.referee.spec import DEALS_PER_BLOCK

# Strong bots make about 250 decisions a game. Two that stall until the turn limit make these,
# with a draw and one more move in each turn.
_DECISIONS_PER_GAME = 2 * 2 * TURNS_PER_SEAT
# Generous estimates of the referee's own time.
_SECONDS_PER_DECISION = 0.0003
_SECONDS_PER_BLOCK = 1.0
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
        """How long it takes if every bot uses all its time in long games. Most use far less."""
        waves = sum(math.ceil(matches / self.slots) for matches in self._batches())
        # One tied pair holds up a knockout's next round.
        repeats = 1 + self.format.extra_matches * (self.format.kind == KNOCKOUT)
        return longest_match(self.format, self.clock) * waves * repeats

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
        """`elo_gap` as the share of their games that the better bot would win."""
        return expected_score(self.elo_gap)

    @property
    def has_few_deals(self) -> bool:
        return self.format.deals < _FEW_DEALS

    def _batches(self) -> list[int]:
        """How many matches can be played side by side, one batch after the other."""
        rounds = self.format.round_count(self.entries)
        if self.format.kind == ROUND_ROBIN:
            return [self.matches]
        if self.format.kind == KNOCKOUT:
            later = [2**n for n in range(rounds - 1)]
            return [self.matches - sum(later), *later]
        return [self.entries // 2] * rounds


def longest_match(format: Format, clock: Clock) -> float:
    """The seconds that a match takes if both bots use all their time in long games."""
    game = 2 * clock.per_game + _DECISIONS_PER_GAME * (clock.per_decision + _SECONDS_PER_DECISION)
    blocks = 2 * math.ceil(format.deals / DEALS_PER_BLOCK)
    return format.games * game + blocks * (2 * clock.start + _SECONDS_PER_BLOCK)


def propose(format: Format, clock: Clock, entries: int, slots: int, seconds: float) -> Plan:
    """The plan with the most deals that fits into `seconds`. The clock stays as it is."""
    for deals in (*range(MAX_DEALS, _FEW_DEALS, -5), *range(_FEW_DEALS, 0, -1)):
        plan = Plan(replace(format, deals=deals), clock, entries, slots)
        if plan.seconds <= seconds:
            return plan
    raise Refused(
        f"{format.match_count(entries):,} matches do not fit into that time. "
        "Allow more, add workers, shorten the clock, or choose a format with fewer matches."
    )
