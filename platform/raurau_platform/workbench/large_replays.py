"""Opens a large replay file without holding its games in memory."""

import json
import re
from array import array
from collections.abc import Sequence
from dataclasses import replace
from mmap import ACCESS_READ, mmap
from pathlib import Path
from typing import Any

from raurau import GameRecord, Replay, Rules
from raurau.replay import read_game
from raurau_platform.core.errors import Refused

LARGE = 4 << 20
_CHUNK = 1 << 20
# Inside a JSON string a quote is escaped, so this can only be the key.
_GAMES_BEGIN = re.compile(rb'(?<!\\)"games"\s*:\s*\[\s*')
_SEPARATOR = re.compile(r"\s*([,\]])\s*(?=\S)")
_decode = json.JSONDecoder().raw_decode


class _GamesOnDisk(Sequence[GameRecord]):
    """Reads a game from the file each time that it is asked for."""

    def __init__(self, path: Path, starts: Sequence[int], ends: Sequence[int], rules: Rules):
        self._path, self._starts, self._ends, self._rules = path, starts, ends, rules

    def __len__(self) -> int:
        return len(self._starts)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return tuple(self[each] for each in range(len(self))[index])
        text = _read(self._path, self._starts[index], self._ends[index])
        try:
            return read_game(json.loads(text), index + 1, self._rules)
        except ValueError as error:
            raise Refused(f"{self._path}: {error}.") from None


def load_lazily(location: str) -> Replay:
    """Like `Replay.load`, but the games of a large file stay on disk, and are checked when read."""
    path = Path(location)
    if path.stat().st_size < LARGE or not (start := _find_games(path)):
        return Replay.load(path)
    starts, ends = _locate_games(path, start)
    with_one_game = Replay.loads(_read(path, 0, ends[0]) + _read(path, ends[-1], None))
    games: Any = _GamesOnDisk(path, starts, ends, with_one_game.rules)
    return replace(with_one_game, games=games)


def _read(path: Path, start: int, end: int | None) -> bytes:
    with path.open("rb") as file:
        file.seek(start)
        return file.read(None if end is None else end - start)


def _find_games(path: Path) -> int | None:
    """Where the first game begins. There is none to find in UTF-16, or in another kind of file."""
    with path.open("rb") as file, mmap(file.fileno(), 0, access=ACCESS_READ) as data:
        found = _GAMES_BEGIN.search(data)
        return found.end() if found else None


def _locate_games(path: Path, start: int) -> tuple[Sequence[int], Sequence[int]]:
    """The offsets at which each game starts and ends."""
    starts, ends = array("q"), array("q")
    text, at = "", 0  # `text` is a window on the file, and begins at `start`
    with path.open("rb") as file:
        file.seek(start)
        while True:
            try:
                end = _decode(text, at)[1]
                separator = _SEPARATOR.match(text, end)
            except (ValueError, RecursionError):
                separator = None
            if separator:
                starts.append(start + at)
                ends.append(start + end)
                if separator[1] == "]":
                    return starts, ends
                at = separator.end()
            elif more := file.read(max(_CHUNK, len(text) - at)):
                # As Latin-1, each byte is one character. So offsets in the text are the file's.
                start, text, at = start + at, text[at:] + more.decode("latin-1"), 0
            else:
                raise ValueError(f"this replay is damaged or cut off in game {len(starts) + 1}")
