"""The table: ranks by the format's own rules, and how much of them is luck."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import groupby, pairwise

from raurau_platform.brackets.formats import KNOCKOUT, ROUND_ROBIN, SWISS
from raurau_platform.brackets.luck import surely_stronger
from raurau_platform.brackets.schedule import Pairing, Schedule

TIE_BREAKS = {
    ROUND_ROBIN: "Ranked by share of games won, then by match points, then by the games between "
    "those still level.",
    SWISS: "Ranked by match points, then by the opponents' match points (Buchholz), then by share "
    "of games won.",
    KNOCKOUT: "Ranked by the round reached.",
}


@dataclass
class Row:
    """An entry that is out has no rank. `gap` is to the next row: real, luck or empty."""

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


def standings(schedule: Schedule) -> list[Row]:
    contest = schedule.contest
    counted = [p for p in schedule.pairings if p.state != "struck"]
    by_entry = defaultdict[int, list[Pairing]](list)
    for pairing in counted:
        for entry in pairing.sides:
            by_entry[entry].append(pairing)
    rows = {entry: _add_up(entry, by_entry[entry]) for entry in range(1, contest.entries + 1)}
    ranked = [row for row in rows.values() if row.entry not in contest.out]

    keys: dict[int, tuple[float, ...]]
    if contest.format.kind == ROUND_ROBIN:
        keys = _league_keys(ranked, by_entry)
    elif contest.format.kind == SWISS:
        for row in ranked:
            row.buchholz = _buchholz(row, by_entry[row.entry], rows)
        keys = {row.entry: (row.points, row.buchholz or 0, row.score) for row in ranked}
    else:
        for row in ranked:
            row.reached = max(p.round + (p.winner == row.entry) for p in by_entry[row.entry])
        keys = {row.entry: (row.reached or 0,) for row in ranked}

    ranked.sort(key=lambda row: (keys[row.entry], row.score, -row.entry), reverse=True)
    places: dict[tuple[float, ...], int] = {}
    for place, row in enumerate(ranked, start=1):
        row.rank = places.setdefault(keys[row.entry], place)
    _weigh_luck(ranked, surely_stronger(contest, counted))
    return ranked + [rows[entry] for entry in sorted(contest.out)]


def _add_up(entry: int, pairings: list[Pairing]) -> Row:
    row = Row(entry)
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


def _league_keys(
    rows: list[Row], by_entry: dict[int, list[Pairing]]
) -> dict[int, tuple[float, ...]]:
    def before_meetings(row: Row) -> tuple[float, float]:
        return row.score, row.points

    keys: dict[int, tuple[float, ...]] = {}
    for key, group in groupby(sorted(rows, key=before_meetings), key=before_meetings):
        level = {row.entry for row in group}
        for entry in level:
            meetings = (p for p in by_entry[entry] if p.first in level and p.second in level)
            keys[entry] = (*key, sum(p.games_of(entry) for p in meetings))
    return keys


def _buchholz(row: Row, pairings: list[Pairing], rows: dict[int, Row]) -> float:
    """A round without a game counts as one against an opponent with the entry's own points."""
    return sum(
        rows[sum(p.sides) - row.entry].points if p.played else row.points
        for p in pairings
        if not p.due
    )


def _weigh_luck(rows: list[Row], stronger: list[list[bool]]) -> None:
    for row in rows:
        row.best_rank = 1 + sum(stronger[other.entry][row.entry] for other in rows)
        row.worst_rank = len(rows) - sum(stronger[row.entry][other.entry] for other in rows)
    for row, below in pairwise(rows):
        row.gap = "real" if stronger[row.entry][below.entry] else "luck"
