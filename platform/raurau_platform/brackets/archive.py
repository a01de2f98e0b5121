"""Writes a finished tournament's archive. docs/tournaments.md gives the format."""

import io
import json
import zipfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import IO, Any, NamedTuple, Protocol

from raurau import Rules
from raurau_platform.brackets.formats import Fixture, seed_hash
from raurau_platform.brackets.schedule import Contest
from raurau_platform.brackets.view import TournamentView
from raurau_sandbox import Clock

FORMAT = "raurau-tournament"
MANIFEST = "tournament.json"


class Dumpable(Protocol):
    """A replay, or its text as it is stored."""

    def dumps(self) -> str: ...


class ArchivedMatch(NamedTuple):
    """How a match was played. `players` are its entries, in the order of the replay's players."""

    attempt: int
    players: tuple[int, ...]


@dataclass(frozen=True)
class Archive:
    name: str
    seed: str
    rules: Rules
    clock: Clock
    view: TournamentView
    matches: Mapping[Fixture, ArchivedMatch]
    acts: Sequence[Mapping[str, Any]] = ()
    late_seeds: Mapping[int, str] = field(default_factory=dict)
    """The seeds of the entries that joined after the end, by entry."""

    def write(self, file: IO[bytes], replay_of: Callable[[Fixture], Dumpable]) -> None:
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            # `json.dumps` would hold millions of pieces at once.
            with io.TextIOWrapper(archive.open(MANIFEST, "w"), "ascii", newline="") as text:
                json.dump(self._manifest(), text, indent=1)
            for fixture in self.view.schedule.played:
                archive.writestr(replay_path(fixture), replay_of(fixture).dumps())

    def _manifest(self) -> dict[str, Any]:
        contest = self.view.contest
        return {
            "format": FORMAT,
            "version": contest.version,
            "name": self.name,
            "seed": self.seed,
            "seed_hash": seed_hash(self.seed),
            "rules": self.rules.to_dict(),
            "clock": asdict(self.clock),
            "schedule": asdict(contest.format),
            "entries": [self._entry(number) for number in sorted(self.view.names)],
            "acts": self.acts,
            "matches": [
                {**f._asdict(), **self.matches[f]._asdict(), **_result(contest, f)}
                for f in self.view.schedule.played
            ],
            "standings": self.view.records(),
        }

    def _entry(self, number: int) -> dict[str, Any]:
        contest = self.view.contest
        entry = {**asdict(self.view.names[number]), "out_in_round": contest.out.get(number)}
        if number > contest.entries - contest.late:
            entry["late"] = True
        if seed := self.late_seeds.get(number):
            entry |= {"seed": seed, "seed_hash": seed_hash(seed)}
        if number in contest.last_opponents:
            entry["last_opponent"] = contest.last_opponents[number]
        return entry


def _result(contest: Contest, fixture: Fixture) -> dict[str, Any]:
    """As much of a match's result as the tournament's version lists."""
    result: dict[str, Any] = {"won": contest.results[fixture]}
    if contest.by_deal is not None:
        result["deals"] = contest.by_deal[fixture].scores
        if contest.version >= 3:
            result["forfeits"] = contest.by_deal[fixture].forfeits
    return result


def replay_path(fixture: Fixture) -> str:
    return f"replays/{fixture.stem}.json"
