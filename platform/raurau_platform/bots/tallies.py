"""How a version plays, summed over all its matches."""

from collections import Counter
from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from raurau import Draw, Meld, Move, Take
from raurau_platform.bots.models import Tally, Version
from raurau_sandbox import MatchResult

_COUNTED: dict[type[Move], str] = {Meld: "melds", Take: "takes", Draw: "draws"}
_FORFEITS = "forfeits:"


@dataclass(frozen=True)
class Style:
    games: int
    melds_per_game: float
    takes_per_game: float
    draws_per_game: float
    seconds_per_game: float
    seconds_per_decision: float
    forfeits: dict[str, int]


def ladder_games(ladder_id: int) -> str:
    """The name of the tally of a version's rated games on one ladder."""
    return f"games:{ladder_id}"


def count_match(result: MatchResult) -> list[dict[str, float]]:
    """What one match adds to each entrant's tallies."""
    counts = [
        Counter({_FORFEITS + cause: count for cause, count in causes.items()})
        for causes in result.forfeits()
    ]
    for record in result.replay.games:
        game = record.start()
        for number, move in enumerate(map(Move.parse, record.moves)):
            if name := _COUNTED.get(type(move)):
                counts[record.seating[game.to_move or 0]][name] += 1
            game.apply(move, call=number not in record.missed_calls)
    games = len(result.replay.games)
    return [
        {**count, "games": games, "decisions": report.decisions, "seconds": report.cpu_seconds}
        for count, report in zip(counts, result.reports, strict=True)
    ]


def style_of(session: Session, version: Version) -> Style:
    rows = session.scalars(select(Tally).where(Tally.version_id == version.id))
    totals = {row.name: row.value for row in rows}

    def ratio(name: str, per: str = "games") -> float:
        return totals.get(name, 0) / (totals.get(per) or 1)

    return Style(
        games=int(totals.get("games", 0)),
        melds_per_game=ratio("melds"),
        takes_per_game=ratio("takes"),
        draws_per_game=ratio("draws"),
        seconds_per_game=ratio("seconds"),
        seconds_per_decision=ratio("seconds", per="decisions"),
        forfeits={
            name.removeprefix(_FORFEITS): int(value)
            for name, value in sorted(totals.items())
            if name.startswith(_FORFEITS)
        },
    )
