"""What only a bot's owner may see of a match: its time, notes, log and tracebacks."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass, replace

from raurau.record import move_number
from raurau_sandbox.isolation.errors import Fault

# Characters of log and notes together. A fault's traceback is kept on top of these.
TEXT_PER_GAME = 16_000
TEXT_PER_MATCH = 256_000

LEFT_OUT = "[The log and notes of this match are full. The rest is left out.]\n"
_GAME_IS_FULL = "[The log and notes of this game are full. The rest is left out.]\n"

_VERSION = 1
_MIN_SECONDS_NOTED = 0.001
# Control characters, lone surrogates, and the marks that change the direction of text.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


@dataclass(frozen=True)
class Remark:
    """A bot's time, note and log at the point where `move` moves had been made.

    A decision has a remark only if it took a millisecond or more, or left some text.
    """

    move: int
    seconds: float = 0.0
    note: str = ""
    log: str = ""
    fault: str = ""
    """Why the bot forfeited here, in one line, if it did. `log` then ends with the traceback."""

    @property
    def move_number(self) -> int:
        return move_number(self.move)


@dataclass(frozen=True)
class GameReport:
    """One bot's part in one game."""

    cpu_seconds: float = 0.0
    decisions: int = 0
    remarks: tuple[Remark, ...] = ()


@dataclass(frozen=True)
class BotReport:
    """One bot's part in a match."""

    cpu_seconds: float
    decisions: int
    games: tuple[tuple[Remark, ...], ...]
    """The remarks of each game, in the order of the replay."""

    @staticmethod
    def of(games: Iterable[GameReport], places: Sequence[int]) -> BotReport:
        """Sum up a bot's games. Its `places` in them decide which logs are kept if not all fit."""
        games = list(games)
        return BotReport(
            round(sum(game.cpu_seconds for game in games), 4),
            sum(game.decisions for game in games),
            tuple(_within_match_cap([game.remarks for game in games], places)),
        )

    def to_json(self) -> str:
        data = {
            "version": _VERSION,
            "cpu_seconds": self.cpu_seconds,
            "decisions": self.decisions,
            "games": [list(map(_as_row, remarks)) for remarks in self.games],
        }
        return json.dumps(data, separators=(",", ":"))

    @staticmethod
    def from_json(text: str | bytes) -> BotReport:
        data = json.loads(text)
        if data["version"] != _VERSION:
            raise ValueError(f"this report has format version {data['version']}: upgrade raurau")
        games = tuple(tuple(Remark(*row) for row in rows) for rows in data["games"])
        return BotReport(data["cpu_seconds"], data["decisions"], games)


def _as_row(remark: Remark) -> list[object]:
    """A remark as a JSON list, without its trailing empty texts."""
    row = list(astuple(remark))
    while row[-1] == "":
        row.pop()
    return row


def _within_match_cap(
    games: list[tuple[Remark, ...]], places: Sequence[int]
) -> list[tuple[Remark, ...]]:
    """Drop text past the match's limit. Forfeited games are kept first, then the worst placed."""
    faults = [tuple(remark for remark in remarks if remark.fault) for remarks in games]
    kept, room = games.copy(), TEXT_PER_MATCH
    for index in sorted(range(len(games)), key=lambda i: (not faults[i], -places[i])):
        size = sum(len(remark.note) + len(remark.log) for remark in games[index])
        room -= size
        if size and room < 0:
            kept[index] = faults[index] or (Remark(0, log=LEFT_OUT),)
    return kept


def printable(text: str) -> str:
    """Escape the characters that a terminal would obey or a database would refuse."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


class Journal:
    """Collects one bot's remarks, a game at a time."""

    def __init__(self) -> None:
        self._begin_game()

    def _begin_game(self) -> None:
        self._remarks: list[Remark] = []
        self._room = TEXT_PER_GAME
        self._seconds = 0.0
        self.decisions = 0

    def add(self, move: int, seconds: float, note: str, log: str) -> None:
        self._seconds += seconds
        if note or log:
            had_room = self._room >= 0
            note, log = self._truncate(note), self._truncate(log)
            if had_room and self._room < 0:
                log += f"\n{_GAME_IS_FULL}"
        if note or log or seconds >= _MIN_SECONDS_NOTED:
            self._append(Remark(move, round(seconds, 3), note, log))

    def _truncate(self, text: str) -> str:
        if self._room < 0:
            return ""
        text, room = printable(text[: self._room + 1]), self._room
        self._room -= len(text)
        return text[:room]

    def add_fault(self, move: int, fault: Fault) -> None:
        line = " ".join(printable(f"The bot {fault.reason}. {fault.error}").split())
        self._append(Remark(move, log=f"{printable(fault.traceback)}{line}\n", fault=line))

    def _append(self, new: Remark) -> None:
        """Add a remark, or merge it into the last one if that is for the same move."""
        if self._remarks and (old := self._remarks[-1]).move == new.move:
            gap = "\n" if new.fault and old.log and not old.log.endswith("\n") else ""
            self._remarks[-1] = replace(
                new,
                seconds=round(old.seconds + new.seconds, 3),
                note=old.note + new.note,
                log=old.log + gap + new.log,
            )
        else:
            self._remarks.append(new)

    def end_game(self) -> GameReport:
        report = GameReport(self._seconds, self.decisions, tuple(self._remarks))
        self._begin_game()
        return report
