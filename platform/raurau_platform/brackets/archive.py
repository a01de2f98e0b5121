"""Writing a finished tournament's archive. docs/tournaments.md gives the format."""

import io
import json
import zipfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import IO, Any, NamedTuple, Protocol

from raurau import Rules
from raurau_platform.brackets.formats import Fixture, seed_hash
from raurau_platform.brackets.results import VERSION
from raurau_platform.brackets.sheet import Sheet
from raurau_sandbox import Clock

FORMAT = "raurau-tournament"
MANIFEST = "tournament.json"


class Dumpable(Protocol):
    """A replay, or its text as it is stored."""

    def dumps(self) -> str: ...


class ArchivedMatch(NamedTuple):
    """`players` are the entries in the order of the replay's players."""

    attempt: int
    players: tuple[int, ...]


@dataclass(frozen=True)
class Archive:
    name: str
    seed: str
    rules: Rules
    clock: Clock
    sheet: Sheet
    matches: Mapping[Fixture, ArchivedMatch]
    acts: Sequence[Mapping[str, Any]] = ()

    def write(self, file: IO[bytes], replay_of: Callable[[Fixture], Dumpable]) -> None:
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            # `json.dumps` would hold millions of pieces at once.
            with io.TextIOWrapper(archive.open(MANIFEST, "w"), "ascii", newline="") as text:
                json.dump(self._manifest(), text, indent=1)
            for fixture in self.sheet.schedule.played:
                archive.writestr(replay_path(fixture), replay_of(fixture).dumps())

    def _manifest(self) -> dict[str, Any]:
        contest = self.sheet.contest
        return {
            "format": FORMAT,
            "version": 1 if contest.by_deal is None else VERSION,
            "name": self.name,
            "seed": self.seed,
            "seed_hash": seed_hash(self.seed),
            "rules": self.rules.to_dict(),
            "clock": asdict(self.clock),
            "schedule": asdict(contest.format),
            "entries": [
                {**asdict(name), "out_in_round": contest.out.get(entry)}
                | ({"late": True} if entry > contest.entries - contest.late else {})
                for entry, name in sorted(self.sheet.names.items())
            ],
            "acts": self.acts,
            "matches": [
                {**f._asdict(), **self.matches[f]._asdict(), "won": contest.results[f]}
                | ({} if contest.by_deal is None else {"deals": contest.by_deal[f]})
                for f in self.sheet.schedule.played
            ],
            "standings": self.sheet.records(),
        }


def replay_path(fixture: Fixture) -> str:
    return f"replays/{fixture.stem}.json"
