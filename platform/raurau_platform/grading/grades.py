"""The grade sheet: a line for each student, for a tournament on the site or offline."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any

from raurau import Replay
from raurau_platform.brackets.view import TournamentView
from raurau_platform.core.plurals import counted
from raurau_platform.grading.student import Student
from raurau_sandbox.referee.benching import BENCHED

# Every line has all of these, in this order.
COLUMNS = (
    *("rank", "name", "details", "bot", "owner", "version", "entry"),
    *("points", "wins", "ties", "losses", "games", "games_won", "buchholz", "reached"),
    *("best_rank", "worst_rank", "gap", "score", "status", "failure", "forfeits"),
    *("platform_id", "student_number", "login", "email", "group"),
)


class GradeStatus(StrEnum):
    """What became of a student. The values are those of the documented column `status`."""

    PLAYED = "played"
    DISQUALIFIED = "disqualified"
    WITHDRAWN = "withdrawn"
    FAILED = "failed its check"
    ABSENT = "never entered"
    ENTERED = "entered"
    """It has a bot in a tournament that is not over, so its line is no grade yet."""


@dataclass(frozen=True)
class Forfeits:
    """The games that an entry forfeited, with the reasons from the match that had the most."""

    games: int
    worst_match: str
    reasons: Sequence[str]

    def __str__(self) -> str:
        games, reasons = counted(self.games, "game"), " and ".join(self.reasons)
        return f"It forfeited {games}. In {self.worst_match} it {reasons}."


@dataclass(frozen=True)
class Candidate:
    """A student, a team or a house bot, with what became of their bot."""

    students: Sequence[Student]
    status: GradeStatus
    failure: str
    number: int | None
    """Their entry's number in the standings, if it has one."""
    names: dict[str, str]
    """Without a number: the columns `bot` and `owner`, as far as they are known."""
    forfeits: Forfeits | None = None


def forfeit_reasons(replay: Replay, player: int) -> list[str]:
    """Why a player forfeited games in this match, each reason once. Benching only follows them."""
    reasons = (
        forfeit.reason
        for game in replay.games
        for forfeit in game.forfeits
        if game.seating[forfeit.seat] == player and forfeit.cause != BENCHED
    )
    return list(dict.fromkeys(reasons))


def grade_sheet(view: TournamentView, candidates: Iterable[Candidate]) -> list[dict[str, Any]]:
    """The lines in the order of the standings, and then those who did not play.

    A bot with no known student gets one line with an empty name.
    """
    records = {record["entry"]: record for record in view.records()}
    places = {number: place for place, number in enumerate(records)}
    return [
        dict.fromkeys(COLUMNS) | asdict(student) | _outcome(each, records.get(each.number))
        for each in sorted(candidates, key=lambda each: places.get(each.number, len(places)))
        for student in each.students or [Student()]
    ]


def _outcome(candidate: Candidate, record: dict[str, Any] | None) -> dict[str, Any]:
    forfeits, status = candidate.forfeits, candidate.status
    failure = candidate.failure or str(forfeits or "")
    if record is None:
        return {**candidate.names, "status": status, "failure": failure}
    if status == GradeStatus.ENTERED:
        record = unranked_before_playing(record)
    games = forfeits.games if forfeits else 0
    return {**record, "status": status, "failure": failure, "forfeits": games}


def unranked_before_playing(record: dict[str, Any]) -> dict[str, Any]:
    """A line of unfinished standings. An entry has no rank or score before its first game."""
    blank = {"rank": None, "best_rank": None, "worst_rank": None, "score": None, "gap": ""}
    return record if record["games"] else record | blank
