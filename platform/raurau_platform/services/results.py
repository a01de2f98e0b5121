"""What a played match changes in the database."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import groupby

from sqlalchemy.orm import Session

from raurau import Replay
from raurau_platform.bots.code import load_bundle
from raurau_platform.bots.models import Tally
from raurau_platform.bots.tallies import count_match, ladder_games
from raurau_platform.core.attempts import attempt_key
from raurau_platform.ladders.seasons import hold_open_season
from raurau_platform.ladders.totals import add_matches
from raurau_platform.matches.models import Match
from raurau_platform.matches.recordings import compress, store_recording
from raurau_platform.queue import usage
from raurau_platform.services.quarantine import quarantine_if_broken
from raurau_platform.storage.columns import now
from raurau_platform.storage.database import add_up
from raurau_sandbox import Entrant, MatchResult, MatchSpec


@dataclass(frozen=True)
class Outcome:
    """A match's result, ready to store. It is prepared first, so that the transaction is short."""

    places: str
    scores: list[float]
    forfeits: list[int]
    tallies: list[dict[str, float]]
    replay: bytes
    reports: list[bytes]
    slot_seconds: float

    @staticmethod
    def of(result: MatchResult, slot_seconds: float) -> "Outcome":
        replay = result.replay
        return Outcome(
            _write_places(replay),
            replay.scores(),
            [causes.total() for causes in result.forfeits()],
            count_match(result),
            *compress(result),
            slot_seconds,
        )


def match_spec(session: Session, match: Match) -> MatchSpec:
    entrants = tuple(
        Entrant(f"version {p.version_id}", load_bundle(session, p.version))
        for p in match.participants
    )
    seed = attempt_key(match.key, match.attempt)
    return MatchSpec(match.rules, entrants, match.deals, seed, match.clock)


def store_result(session: Session, match: Match, outcome: Outcome) -> None:
    ladder = hold_open_season(session, match.ladder_id) if match.ladder_id else None
    if ladder:
        match.ladder_id = ladder.id  # a match that outlasts its season counts for the next
    match.status, match.finished_at, match.places_text = "finished", now(), outcome.places
    for seat in match.participants:
        seat.score, seat.forfeits = outcome.scores[seat.position], outcome.forfeits[seat.position]
        seat.cpu_seconds = outcome.tallies[seat.position]["seconds"]
    store_recording(session, match, outcome.replay, outcome.reports)
    if ladder:
        for seat in sorted(match.participants, key=lambda seat: seat.version.bot.owner_id or 0):
            quarantine_if_broken(session, ladder, seat)
        add_matches(session, ladder.id, [match])
    _add_tallies(session, match, outcome)
    usage.add(session, _charges(match, outcome.slot_seconds))


def _write_places(replay: Replay) -> str:
    return "\n".join(
        " ".join("".join(map(str, game.player_places())) for game in games)
        for _, games in groupby(replay.games, key=lambda game: game.deal)
    )


def _add_tallies(session: Session, match: Match, outcome: Outcome) -> None:
    sums = defaultdict[tuple[int, str], float](float)
    for seat in match.participants:
        for name, value in outcome.tallies[seat.position].items():
            sums[seat.version_id, name] += value
        if match.ladder_id:
            sums[seat.version_id, ladder_games(match.ladder_id)] = match.games
    rows = [{"version_id": id, "name": name, "value": value} for (id, name), value in sums.items()]
    add_up(session, Tally, rows)


def _charges(match: Match, slot_seconds: float) -> dict[str, float]:
    """Split a match's slot time by each bot's CPU, so that a slow bot costs its own owner."""
    charges = defaultdict[str, float](float, {usage.GAMES: match.games})
    if match.ladder_id:
        charges[f"{usage.LADDER}{match.ladder_id}"] = slot_seconds
    # House bots play on the account of whoever asked for the match, or of its newest upload.
    owners = (seat.version.bot.owner_id for seat in match.participants)
    host = next(filter(None, owners), None)
    used = [seat.cpu_seconds + 1e-6 for seat in match.participants]
    for seat, seconds in zip(match.participants, used, strict=True):
        payer = match.challenger_id or seat.version.bot.owner_id or host
        if payer and match.kind != "tournament":
            charges[f"{usage.USER}{payer}"] += slot_seconds * seconds / sum(used)
    return charges
