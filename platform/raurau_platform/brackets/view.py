"""Everything that is shown or exported of a tournament, wherever it was played."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, NamedTuple

from raurau_platform.brackets.formats import KNOCKOUT, Fixture
from raurau_platform.brackets.schedule import Contest, Pairing, Schedule, schedule_of
from raurau_platform.brackets.standings import TIE_BREAKS, StandingsRow, standings


@dataclass(frozen=True)
class Name:
    """An entry's public names. Offline, only `bot` is set."""

    bot: str
    owner: str = ""
    version: int | None = None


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
