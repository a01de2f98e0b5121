"""Works out the pairings, and the matches that are due, from the results so far.

The site, the offline runner and `raurau verify` all ask this one function, `schedule_of`. It
keeps no state, which is why a tournament can be resumed at any point.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import chain, filterfalse
from typing import Any

from raurau_platform.brackets import pairing
from raurau_platform.brackets.formats import KNOCKOUT, ROUND_ROBIN, SWISS, Fixture, Format
from raurau_platform.brackets.results import VERSION, DealCounts, games_won


@dataclass(frozen=True)
class Contest:
    """All that the pairings and standings depend on: the format, the field and the results."""

    format: Format
    entries: int
    results: Mapping[Fixture, float] = field(default_factory=dict)
    """The games that each match's `first` won, a tie counting half."""
    out: Mapping[int, int] = field(default_factory=dict)
    """The entries that were disqualified or withdrawn, with the round in which it happened."""
    by_deal: Mapping[Fixture, DealCounts] | None = None
    """The same results deal by deal. A tournament of version 1 has none."""
    late: int = 0
    """How many entries joined a round robin after its start. They have the last numbers."""
    version: int = VERSION
    """The version of the archive format and the luck rule that it began with."""
    last_opponents: Mapping[int, int] = field(default_factory=dict)
    """For an entry whose code is gone, the last entry that it meets. It misses later ones."""

    @staticmethod
    def of(
        format: Format,
        entries: int,
        by_deal: Mapping[Fixture, DealCounts],
        version: int,
        out: Mapping[int, int] | None = None,
        late: int = 0,
    ) -> "Contest":
        results = dict(zip(by_deal, map(games_won, by_deal.values()), strict=True))
        counts = by_deal if version > 1 else None
        return Contest(format, entries, results, out or {}, counts, late, version)

    def is_out(self, entry: int, round: int) -> bool:
        return self.out.get(entry, round + 1) <= round

    def is_struck(self, first: int, second: int) -> bool:
        """Whether a round robin's match between these two does not count, played or not."""
        is_missed = second > self.last_opponents.get(first, second)
        return is_missed or first in self.out or second in self.out


@dataclass(frozen=True, slots=True)
class Pairing:
    """Two entries in one round, or one with a bye. In a bracket even that one can be missing.

    `state` is due, played, bye, walkover, seeding (a tie that went to the higher seed) or struck.
    """

    round: int
    first: int | None
    second: int | None
    state: str
    winner: int | None = None
    played: tuple[Fixture, ...] = ()
    won: tuple[float, float] = (0, 0)
    """Each side's games in the matches `played`."""

    @property
    def due(self) -> Fixture | None:
        if self.state == "due" and self.first and self.second:
            return Fixture(self.round, self.first, self.second, len(self.played))
        return None

    @property
    def sides(self) -> list[int]:
        return [entry for entry in (self.first, self.second) if entry]

    def games_of(self, entry: int) -> float:
        return self.won[entry != self.first]

    def points_of(self, entry: int) -> float:
        return 0.5 if self.state == "played" and not self.winner else float(self.winner == entry)


@dataclass(frozen=True)
class Schedule:
    contest: Contest
    rounds: Sequence[list[Pairing]]
    """The rounds that can be paired so far."""

    @property
    def pairings(self) -> Iterator[Pairing]:
        return chain.from_iterable(self.rounds)

    def pairings_of(self, entry: int) -> list[Pairing]:
        return [pairing for pairing in self.pairings if entry in (pairing.first, pairing.second)]

    @cached_property
    def due(self) -> list[Fixture]:
        """The matches to play next, in order. The tournament is over when there are none."""
        return [fixture for pairing in self.pairings if (fixture := pairing.due)]

    @cached_property
    def played(self) -> list[Fixture]:
        return [fixture for pairing in self.pairings for fixture in pairing.played]

    @cached_property
    def round(self) -> int:
        """The round being played, or else the last."""
        return self.due[0].round if self.due else len(self.rounds)

    @property
    def match_count(self) -> int:
        """The number of all matches: played, due and still to be paired."""
        contest = self.contest
        later = contest.format.round_count(contest.entries) - len(self.rounds)
        if contest.format.kind == KNOCKOUT:
            unpaired = (1 << later) - 1
        else:
            unpaired = later * ((contest.entries - len(contest.out)) // 2)
        return len(self.played) + len(self.due) + unpaired


class _RoundRobinSchedule(Schedule):
    """A round robin's schedule. It can be huge, so a pairing is made only when asked for."""

    def pairings_of(self, entry: int) -> list[Pairing]:
        own = _fixtures_by_entry(self.contest.entries, self.contest.late)[entry]
        return [_round_robin_pairing(self.contest, *fixture[:3]) for fixture in own]

    @cached_property
    def due(self) -> list[Fixture]:
        unplayed = filterfalse(self.contest.results.__contains__, self._fixtures())
        if not (self.contest.out or self.contest.last_opponents):
            return list(unplayed)
        return [f for f in unplayed if not self.contest.is_struck(f.first, f.second)]

    @cached_property
    def played(self) -> list[Fixture]:
        return list(filter(self.contest.results.__contains__, self._fixtures()))

    @property
    def match_count(self) -> int:
        return len(self.played) + len(self.due)

    def _fixtures(self) -> Iterator[Fixture]:
        return chain.from_iterable(_round_robin_fixtures(self.contest.entries, self.contest.late))


@dataclass(frozen=True)
class _RoundRobinRounds(Sequence[list[Pairing]]):
    contest: Contest

    def __len__(self) -> int:
        return len(_round_robin_fixtures(self.contest.entries, self.contest.late))

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[number] for number in range(len(self))[index]]
        fixtures = _round_robin_fixtures(self.contest.entries, self.contest.late)[index]
        return [_round_robin_pairing(self.contest, *fixture[:3]) for fixture in fixtures]


def schedule_of(contest: Contest) -> Schedule:
    if contest.entries < 2:
        return Schedule(contest, [])
    if contest.format.kind == ROUND_ROBIN:
        return _RoundRobinSchedule(contest, _RoundRobinRounds(contest))
    rounds = []
    for pairings in _swiss(contest) if contest.format.kind == SWISS else _knockout(contest):
        rounds.append(pairings)
        if any(pairing.due for pairing in pairings):
            break
    return Schedule(contest, rounds)


@lru_cache(maxsize=4)
def _round_robin_fixtures(entries: int, late: int) -> list[list[Fixture]]:
    """The fixtures by round. Each late entry gets an extra round, so no other match changes."""
    on_time = entries - late
    added = ([(other, new) for other in range(1, new)] for new in range(on_time + 1, entries + 1))
    rounds = enumerate(chain(pairing.round_robin(on_time), added), start=1)
    return [[Fixture(number, *pair) for pair in pairs] for number, pairs in rounds]


@lru_cache(maxsize=4)
def _fixtures_by_entry(entries: int, late: int) -> list[list[Fixture]]:
    own: list[list[Fixture]] = [[] for _ in range(entries + 1)]
    for fixture in chain.from_iterable(_round_robin_fixtures(entries, late)):
        own[fixture.first].append(fixture)
        own[fixture.second].append(fixture)
    return own


def _round_robin_pairing(contest: Contest, number: int, first: int, second: int) -> Pairing:
    met = _pairing_so_far(contest, number, first, second)
    if contest.is_struck(first, second):
        return Pairing(number, first, second, "struck", None, met.played, met.won)
    return met


def _swiss(contest: Contest) -> Iterator[list[Pairing]]:
    points = dict.fromkeys(range(1, contest.entries + 1), 0.0)
    met, byes = defaultdict[int, set[int]](set), Counter[int]()
    for number in range(1, contest.format.round_count(contest.entries) + 1):
        left = {e: total for e, total in points.items() if not contest.is_out(e, number - 1)}
        if len(left) < 2:
            return
        pairings = [_swiss_pairing(contest, number, *p) for p in pairing.swiss(left, met, byes)]
        yield pairings
        for each in pairings:
            for entry in each.sides:
                points[entry] += each.points_of(entry)
                byes[entry] += each.state in ("bye", "walkover") and each.winner == entry
                met[entry].update(each.sides)


def _swiss_pairing(contest: Contest, number: int, first: int, second: int | None) -> Pairing:
    """A Swiss pairing. Its result stands if an entry goes out, since later rounds rest on it."""
    if second is None:
        return Pairing(number, first, None, "bye", first)
    met = _pairing_so_far(contest, number, first, second)
    return _walkover(contest, met) or met if met.due else met


def _knockout(contest: Contest) -> Iterator[list[Pairing]]:
    lines = pairing.bracket(contest.entries)
    for number in range(1, contest.format.round_count(contest.entries) + 1):
        pairs = zip(lines[::2], lines[1::2], strict=True)
        pairings = [_knockout_pairing(contest, number, *pair) for pair in pairs]
        yield pairings
        lines = [each.winner for each in pairings]


def _knockout_pairing(contest: Contest, number: int, one: int | None, other: int | None) -> Pairing:
    if not (one and other):
        alone = one or other
        goes_on = alone and not contest.is_out(alone, number)
        return Pairing(number, alone, None, "bye", alone if goes_on else None)
    limit = contest.format.extra_matches
    met = _pairing_so_far(contest, number, min(one, other), max(one, other), limit)
    if walkover := _walkover(contest, met):
        return walkover
    if met.winner:
        return met
    state, winner = ("due", None) if len(met.played) <= limit else ("seeding", met.first)
    return Pairing(number, met.first, met.second, state, winner, met.played, met.won)


def _pairing_so_far(
    contest: Contest, number: int, first: int, second: int, extra: int = 0
) -> Pairing:
    """Add up a pair's matches, up to the first that is not tied."""
    played: list[Fixture] = []
    first_won = second_won = 0.0
    while first_won == second_won and len(played) <= extra:
        fixture = Fixture(number, first, second, len(played))
        if (won := contest.results.get(fixture)) is None:
            break
        played.append(fixture)
        first_won, second_won = first_won + won, second_won + contest.format.games - won
    winner = None if first_won == second_won else first if first_won > second_won else second
    state = "played" if played else "due"
    return Pairing(number, first, second, state, winner, tuple(played), (first_won, second_won))


def _walkover(contest: Contest, met: Pairing) -> Pairing | None:
    left = [entry for entry in met.sides if not contest.is_out(entry, met.round)]
    if len(left) == 2:
        return None
    winner = left[0] if left else None
    return Pairing(met.round, met.first, met.second, "walkover", winner, met.played, met.won)
