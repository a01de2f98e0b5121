"""Ranks the entries by their format's rules, and marks which gaps could be luck."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from raurau_platform.brackets.formats import KNOCKOUT, ROUND_ROBIN, SWISS
from raurau_platform.brackets.luck import surely_stronger, surely_stronger_in_round_robin
from raurau_platform.brackets.round_robin import RoundRobinResults
from raurau_platform.brackets.schedule import Pairing, Schedule
from raurau_platform.stats.bradley_terry import Flags

TIE_BREAKS = {
    ROUND_ROBIN: "Ranked by share of games won, then by match points, then by the games between "
    "those still level.",
    SWISS: "Ranked by match points, then by the opponents' match points (Buchholz), then by share "
    "of games won.",
    KNOCKOUT: "Ranked by the round reached.",
}


@dataclass
class StandingsRow:
    """One entry's results. It has no rank if it is out. `gap`, to the next row, is real or luck."""

    entry: int
    rank: int | None = None
    points: float = 0
    wins: int = 0
    ties: int = 0
    losses: int = 0
    games: int = 0
    games_won: float = 0
    buchholz: float | None = None
    reached: int | None = None
    best_rank: int | None = None
    worst_rank: int | None = None
    gap: str = ""

    @property
    def score(self) -> float:
        return self.games_won / self.games if self.games else 0


SortKeys = dict[int, tuple[float, ...]]


def standings(schedule: Schedule) -> list[StandingsRow]:
    contest = schedule.contest
    table_of = _round_robin_table if contest.format.kind == ROUND_ROBIN else _table
    rows, keys, stronger = table_of(schedule)
    ranked = [row for row in rows.values() if row.entry not in contest.out]
    ranked.sort(key=lambda row: (keys[row.entry], row.score, -row.entry), reverse=True)
    places: dict[tuple[float, ...], int] = {}
    for place, row in enumerate(ranked, start=1):
        row.rank = places.setdefault(keys[row.entry], place)
    _mark_luck(ranked, stronger)
    return ranked + [rows[entry] for entry in sorted(contest.out)]


def _table(schedule: Schedule) -> tuple[dict[int, StandingsRow], SortKeys, Flags]:
    """For Swiss and knockout: the rows, their sort keys, and who is surely stronger than whom."""
    contest, by_entry = schedule.contest, defaultdict[int, list[Pairing]](list)
    for pairing in schedule.pairings:
        for entry in pairing.sides:
            by_entry[entry].append(pairing)
    rows = {entry: _add_up(entry, by_entry[entry]) for entry in range(1, contest.entries + 1)}
    keys: SortKeys = {}
    for row in (row for row in rows.values() if row.entry not in contest.out):
        if contest.format.kind == SWISS:
            row.buchholz = _buchholz(row, by_entry[row.entry], rows)
            keys[row.entry] = row.points, row.buchholz or 0, row.score
        else:
            row.reached = max(p.round + (p.winner == row.entry) for p in by_entry[row.entry])
            keys[row.entry] = (row.reached or 0,)
    return rows, keys, surely_stronger(contest, schedule.pairings)


def _round_robin_table(schedule: Schedule) -> tuple[dict[int, StandingsRow], SortKeys, Flags]:
    contest, results = schedule.contest, RoundRobinResults.of(schedule)
    ahead, behind = np.array([results.won > results.lost, results.won < results.lost], np.float64)
    level = 1 - ahead - behind
    wins, ties = results.totals(ahead, behind), results.totals(level, level)
    losses, games_won = results.totals(behind, ahead), results.totals(results.won, results.lost)
    rows = {entry: StandingsRow(entry) for entry in range(1, contest.entries + 1)}
    for entry, row in rows.items():
        row.wins, row.ties, row.losses = int(wins[entry]), int(ties[entry]), int(losses[entry])
        row.games = (row.wins + row.ties + row.losses) * contest.format.games
        if row.games:
            row.points, row.games_won = row.wins + row.ties / 2, games_won[entry]
    return rows, _round_robin_keys(rows, results), surely_stronger_in_round_robin(contest, results)


def _add_up(entry: int, pairings: list[Pairing]) -> StandingsRow:
    row = StandingsRow(entry)
    for pairing in pairings:
        row.games += round(sum(pairing.won))
        row.games_won += pairing.games_of(entry)
        if not pairing.due:
            points = pairing.points_of(entry)
            row.points += points
            row.wins += points == 1
            row.ties += points == 0.5
            row.losses += points == 0
    return row


def _round_robin_keys(rows: dict[int, StandingsRow], results: RoundRobinResults) -> SortKeys:
    before_meetings = np.array([(0, 0), *((row.score, row.points) for row in rows.values())]).T
    score_gaps, point_gaps = map(results.graph.differences, before_meetings)
    are_level = (score_gaps == 0) & (point_gaps == 0)
    meetings = results.totals(results.won * are_level, results.lost * are_level)
    return {entry: (row.score, row.points, meetings[entry]) for entry, row in rows.items()}


def _buchholz(row: StandingsRow, pairings: list[Pairing], rows: dict[int, StandingsRow]) -> float:
    """The sum of the opponents' points. A bye or a walkover adds the entry's own points."""
    return sum(
        rows[sum(p.sides) - row.entry].points if p.played else row.points
        for p in pairings
        if not p.due
    )


def _mark_luck(rows: list[StandingsRow], stronger: Flags) -> None:
    entries = [row.entry for row in rows]
    among = stronger[entries][:, entries]
    for row, above, under in zip(rows, among.sum(0).tolist(), among.sum(1).tolist(), strict=True):
        row.best_rank, row.worst_rank = 1 + above, len(rows) - under
    for row, below in pairwise(rows):
        row.gap = "real" if stronger[row.entry][below.entry] else "luck"
