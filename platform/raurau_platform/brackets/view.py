"""Everything that is shown or exported of a tournament, wherever it was played."""

import csv
import io
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, NamedTuple

from raurau_platform.brackets.formats import KNOCKOUT, Fixture
from raurau_platform.brackets.schedule import Contest, Pairing, Schedule, schedule_of
from raurau_platform.brackets.standings import TIE_BREAKS, StandingsRow, standings

_FORMULA_STARTS = tuple("=+-@＝＋－＠")  # noqa: RUF001


@dataclass(frozen=True)
class Name:
    """An entry's public names. Offline, only `bot` is set."""

    bot: str
    owner: str = ""
    version: int | None = None


@dataclass(frozen=True)
class Student:
    """A line of a class list. `details` are its other cells, such as a number or an address.

    The fields after that hold the same cells one by one, as far as it is known what they are.
    """

    name: str = ""
    details: str = ""
    platform_id: str = ""
    """The learning platform's own number for them."""
    student_number: str = ""
    """The school's."""
    login: str = ""
    email: str = ""
    group: str = ""


class CrossTableCell(NamedTuple):
    fixture: Fixture
    percent: int
    tone: str


@dataclass(frozen=True)
class TournamentView:
    """A tournament's schedule and standings with its entries' names, for pages and exports."""

    contest: Contest
    names: dict[int, Name]

    @cached_property
    def schedule(self) -> Schedule:
        return schedule_of(self.contest)

    @cached_property
    def rows(self) -> list[StandingsRow]:
        return standings(self.schedule)

    @property
    def tie_breaks(self) -> str:
        return TIE_BREAKS[self.contest.format.kind]

    def round_name(self, number: int) -> str:
        return self.contest.format.round_name(number, self.contest.entries)

    def meetings_of(self, entry: int) -> list[tuple[int, list[CrossTableCell]]]:
        """An entry's row of the cross table: its matches with each entry, in order of rank."""
        cells: dict[int, list[CrossTableCell]] = {row.entry: [] for row in self.rows}
        for pairing in self.schedule.pairings_of(entry):
            if pairing.played:
                share = pairing.games_of(entry) / sum(pairing.won)
                tone = "good" if share > 0.5 else "bad" if share < 0.5 else "tied"
                tone = "struck" if pairing.state == "struck" else tone
                cell = CrossTableCell(pairing.played[0], round(100 * share), tone)
                cells[sum(pairing.sides) - entry].append(cell)
        return list(cells.items())

    def bracket(self) -> list[list[Pairing]]:
        """A knockout's rounds. Those not yet paired hold whoever is through already."""
        assert self.contest.format.kind == KNOCKOUT
        rounds = list(self.schedule.rounds)
        while len(rounds[-1]) > 1:
            through = [pairing.winner for pairing in rounds[-1]]
            pairs = zip(through[::2], through[1::2], strict=True)
            rounds.append([Pairing(len(rounds) + 1, *pair, "unpaired") for pair in pairs])
        return rounds

    def records(self) -> list[dict[str, Any]]:
        """The standings as plain data, best first."""
        return [
            {"rank": row.rank, **asdict(self.names[row.entry]), **asdict(row)}
            | {"score": round(row.score, 4)}
            for row in (self.rows if self.names else [])
        ]


def to_csv(records: Sequence[dict[str, Any]]) -> bytes:
    """The records as CSV in UTF-8. Without the byte order mark, Excel would garble accents."""
    text = io.StringIO()
    columns = list(dict.fromkeys(key for record in records for key in record))
    writer = csv.writer(text)
    writer.writerow(columns)
    writer.writerows(_cells(record, columns) for record in records)
    return text.getvalue().encode("utf-8-sig", errors="replace")


def _cells(record: dict[str, Any], columns: list[str]) -> Iterator[object]:
    for value in map(record.get, columns):
        if isinstance(value, str):
            # Where the list separator is a semicolon, a spreadsheet starts a new cell after one.
            yield ";".join(map(_as_text, value.split(";")))
        else:
            yield f"{value:g}" if isinstance(value, float) and value % 1 == 0 else value


def _as_text(cell: str) -> str:
    """Keep a spreadsheet from taking the cell for a formula."""
    return f"'{cell}" if cell.lstrip(' \t\r\n"').startswith(_FORMULA_STARTS) else cell
