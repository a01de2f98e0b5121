"""From the results so far to the pairings, and the matches that are due.

The site, the offline runner and `raurau verify` all ask this one function, `schedule_of`. It
keeps no state, which is why a tournament can be taken up again at any point.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import chain, filterfalse
from typing import Any

from raurau_platform.brackets import pairing
from raurau_platform.brackets.formats import KNOCKOUT, ROUND_ROBIN, SWISS, Fixture, Format
from raurau_platform.brackets.results import DealCounts, games_won


@dataclass(frozen=True)
class Contest:
    format: Format
    entries: int
    results: Mapping[Fixture, float] = field(default_factory=dict)
    """The games that each match's `first` won, a tie counting half."""
    out: Mapping[int, int] = field(default_factory=dict)
    """The entries that were disqualified or withdrawn, with the round that was then on."""
    by_deal: Mapping[Fixture, DealCounts] | None = None
    """The same results deal by deal. A tournament of version 1 has none."""
    late: int = 0
    """So many of the last entries joined a round robin after its start."""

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
        return Contest(format, entries, results, out or {}, by_deal if version > 1 else None, late)

    def is_out(self, entry: int, round: int) -> bool:
        return self.out.get(entry, round + 1) <= round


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
    """Those that can be paired so far."""

    @property
    def pairings(self) -> Iterator[Pairing]:
        return chain.from_iterable(self.rounds)

    def pairings_of(self, entry: int) -> list[Pairing]:
        return [pairing for pairing in self.pairings if entry in (pairing.first, pairing.second)]

    @cached_property
    def due(self) -> list[Fixture]:
        """In the order in which to play them. The tournament is over when there are none."""
        return [fixture for pairing in self.pairings if (fixture := pairing.due)]

    @cached_property
    def played(self) -> list[Fixture]:
        return [fixture for pairing in self.pairings for fixture in pairing.played]

    @cached_property
    def round(self) -> int:
        """The round that is on, or else the last."""
        return self.due[0].round if self.due else len(self.rounds)

    @property
    def match_count(self) -> int:
        """Those played, due and still to be paired."""
        contest = self.contest
        later = contest.format.round_count(contest.entries) - len(self.rounds)
        if contest.format.kind == KNOCKOUT:
            unpaired = (1 << later) - 1
        else:
            unpaired = later * ((contest.entries - len(contest.out)) // 2)
        return len(self.played) + len(self.due) + unpaired


class _LeagueSchedule(Schedule):
    """A round robin's. It makes only the pairings that are asked for."""

    def pairings_of(self, entry: int) -> list[Pairing]:
        own = _fixtures_by_entry(self.contest.entries, self.contest.late)[entry]
        return [_league_match(self.contest, *fixture[:3]) for fixture in own]

    @cached_property
    def due(self) -> list[Fixture]:
        unplayed = filterfalse(self.contest.results.__contains__, self._fixtures())
        out = self.contest.out
        return [f for f in unplayed if not (out and (f.first in out or f.second in out))]

    @cached_property
    def played(self) -> list[Fixture]:
        return list(filter(self.contest.results.__contains__, self._fixtures()))

    @property
    def match_count(self) -> int:
        return len(self.played) + len(self.due)

    def _fixtures(self) -> Iterator[Fixture]:
        return chain.from_iterable(_league_fixtures(self.contest.entries, self.contest.late))


@dataclass(frozen=True)
class _LeagueRounds(Sequence[list[Pairing]]):
    contest: Contest

    def __len__(self) -> int:
        return len(_league_fixtures(self.contest.entries, self.contest.late))

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[number] for number in range(len(self))[index]]
        fixtures = _league_fixtures(self.contest.entries, self.contest.late)[index]
        return [_league_match(self.contest, *fixture[:3]) for fixture in fixtures]


def schedule_of(contest: Contest) -> Schedule:
    if contest.entries < 2:
        return Schedule(contest, [])
    if contest.format.kind == ROUND_ROBIN:
        return _LeagueSchedule(contest, _LeagueRounds(contest))
    rounds = []
    for pairings in _swiss(contest) if contest.format.kind == SWISS else _knockout(contest):
        rounds.append(pairings)
        if any(pairing.due for pairing in pairings):
            break
    return Schedule(contest, rounds)


@lru_cache(maxsize=4)
def _league_fixtures(entries: int, late: int) -> list[list[Fixture]]:
    """Each late entry meets all before it in a round of its own, so no other match changes."""
    on_time = entries - late
    added = ([(other, new) for other in range(1, new)] for new in range(on_time + 1, entries + 1))
    rounds = enumerate(chain(pairing.round_robin(on_time), added), start=1)
    return [[Fixture(number, *pair) for pair in pairs] for number, pairs in rounds]


@lru_cache(maxsize=4)
def _fixtures_by_entry(entries: int, late: int) -> list[list[Fixture]]:
    own: list[list[Fixture]] = [[] for _ in range(entries + 1)]
    for fixture in chain.from_iterable(_league_fixtures(entries, late)):
        own[fixture.first].append(fixture)
        own[fixture.second].append(fixture)
    return own


def _league_match(contest: Contest, number: int, first: int, second: int) -> Pairing:
    """An entry that is out counts for nobody, whether they had met it yet or not."""
    met = _meet(contest, number, first, second)
    if first in contest.out or second in contest.out:
        return Pairing(number, first, second, "struck", None, met.played, met.won)
    return met


def _swiss(contest: Contest) -> Iterator[list[Pairing]]:
    points = dict.fromkeys(range(1, contest.entries + 1), 0.0)
    met, byes = defaultdict[int, set[int]](set), Counter[int]()
    for number in range(1, contest.format.round_count(contest.entries) + 1):
        left = {e: total for e, total in points.items() if not contest.is_out(e, number - 1)}
        if len(left) < 2:
            return
        pairings = [_swiss_match(contest, number, *p) for p in pairing.swiss(left, met, byes)]
        yield pairings
        for each in pairings:
            for entry in each.sides:
                points[entry] += each.points_of(entry)
                byes[entry] += each.state in ("bye", "walkover") and each.winner == entry
                met[entry].update(each.sides)


def _swiss_match(contest: Contest, number: int, first: int, second: int | None) -> Pairing:
    """A result stands if one side is out afterwards, since later pairings rest on it."""
    if second is None:
        return Pairing(number, first, None, "bye", first)
    met = _meet(contest, number, first, second)
    return _walkover(contest, met) or met if met.due else met


def _knockout(contest: Contest) -> Iterator[list[Pairing]]:
    lines = pairing.bracket(contest.entries)
    for number in range(1, contest.format.round_count(contest.entries) + 1):
        pairs = zip(lines[::2], lines[1::2], strict=True)
        pairings = [_knockout_match(contest, number, *pair) for pair in pairs]
        yield pairings
        lines = [each.winner for each in pairings]


def _knockout_match(contest: Contest, number: int, one: int | None, other: int | None) -> Pairing:
    if not (one and other):
        alone = one or other
        goes_on = alone and not contest.is_out(alone, number)
        return Pairing(number, alone, None, "bye", alone if goes_on else None)
    limit = contest.format.extra_matches
    met = _meet(contest, number, min(one, other), max(one, other), limit)
    if walkover := _walkover(contest, met):
        return walkover
    if met.winner:
        return met
    state, winner = ("due", None) if len(met.played) <= limit else ("seeding", met.first)
    return Pairing(number, met.first, met.second, state, winner, met.played, met.won)


def _meet(contest: Contest, number: int, first: int, second: int, extra: int = 0) -> Pairing:
    """Add up a pair's matches, to the first that is not tied."""
    played: list[Fixture] = []
    ahead = behind = 0.0
    while ahead == behind and len(played) <= extra:
        fixture = Fixture(number, first, second, len(played))
        if (won := contest.results.get(fixture)) is None:
            break
        played.append(fixture)
        ahead, behind = ahead + won, behind + contest.format.games - won
    winner = None if ahead == behind else first if ahead > behind else second
    state = "played" if played else "due"
    return Pairing(number, first, second, state, winner, tuple(played), (ahead, behind))


def _walkover(contest: Contest, met: Pairing) -> Pairing | None:
    left = [entry for entry in met.sides if not contest.is_out(entry, met.round)]
    if len(left) == 2:
        return None
    winner = left[0] if left else None
    return Pairing(met.round, met.first, met.second, "walkover", winner, met.played, met.won)
