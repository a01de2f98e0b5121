"""How many games each entry has forfeited, and why."""

from collections import defaultdict
from functools import lru_cache

from sqlalchemy import select
from sqlalchemy.orm import Session

from raurau_platform.brackets.formats import ROUND_ROBIN
from raurau_platform.grading.grades import Forfeits, forfeit_reasons
from raurau_platform.matches.models import Match, Participant
from raurau_platform.matches.recordings import load_replay
from raurau_platform.tournaments.models import Entry, FixtureMatch, Tournament


def forfeits_of(
    session: Session, tournament: Tournament, only: Entry | None = None
) -> dict[int, Forfeits]:
    """The forfeits in the matches that count, by entry number, of all entries or of one."""
    seat = Participant.version_id, Participant.forfeits, Participant.position
    query = select(*seat, FixtureMatch.match_id, FixtureMatch.first, FixtureMatch.second)
    query = query.join(FixtureMatch, FixtureMatch.match_id == Participant.match_id)
    query = query.where(FixtureMatch.tournament_id == tournament.id, Participant.forfeits > 0)
    if only:
        query = query.where(Participant.version_id == only.version_id)
    if not (rows := session.execute(query).all()):
        return {}  # the usual case for a student's own page, which so need not load every entry
    seeded, matches = tournament.seeded, defaultdict(list)
    numbers = {entry.version_id: number for number, entry in seeded.items()}
    uncounted = {number for number, entry in seeded.items() if _is_uncounted(entry)}
    for version_id, games, position, match_id, *pair in rows:
        if uncounted.isdisjoint(pair):
            matches[numbers[version_id]].append((games, match_id, position))
    found = {}
    for number, own in matches.items():
        _, match_id, position = max(own)
        reasons = _reasons(session, tournament, match_id, position)
        found[number] = Forfeits(sum(games for games, _, _ in own), f"match {match_id}", reasons)
    return found


def _is_uncounted(entry: Entry) -> bool:
    is_struck = entry.tournament.kind == ROUND_ROBIN and entry.out_in_round is not None
    return is_struck or entry.provisional


def _reasons(session: Session, tournament: Tournament, match_id: int, position: int) -> list[str]:
    known = _known_reasons(tournament.secret_seed, match_id, position)
    if not known:
        known[:] = forfeit_reasons(load_replay(session, session.get_one(Match, match_id)), position)
    return known


@lru_cache(maxsize=4096)
def _known_reasons(secret_seed: str, match_id: int, position: int) -> list[str]:
    """A list to fill once. Reading a replay is slow, and a finished match never changes."""
    return []
