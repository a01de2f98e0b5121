"""Keeps a short queue of ladder matches, so that each is chosen on fresh ratings."""

import math
from collections import Counter
from dataclasses import replace
from random import Random

from sqlalchemy import select
from sqlalchemy.orm import Session

from raurau_platform.bots.models import Bot, Tally, Version
from raurau_platform.bots.tallies import ladder_games
from raurau_platform.ladders.manage import all_ladders
from raurau_platform.ladders.matchmaker import Candidate, choose_lineup
from raurau_platform.ladders.models import Ladder, Standing
from raurau_platform.ladders.participation import plays_on
from raurau_platform.matches.models import Match, Participant
from raurau_platform.matches.queueing import new_match, queue_matches
from raurau_platform.queue import usage
from raurau_platform.queue.jobs import count_due
from raurau_platform.queue.models import Job
from raurau_platform.queue.slots import live_slots
from raurau_platform.stats.rating import ANCHOR_ELO
from raurau_platform.storage.database import lock, writing

_USER_MINUTES = 60
_LADDER_MINUTES = 10
# What a match is taken to cost its ladder until it has been played.
_PENDING_SECONDS = 1.0


def fill_ladders(session: Session, rng: Random) -> bool:
    """Top up the queue. False means that there was room, but every version rests."""
    room, house_only = _room(session)
    if room <= 0:
        return True
    lineups = _choose(session, room, house_only, rng)
    if not lineups:
        return False
    with writing(session):
        lock(session, "fill")
        _queue(session, lineups[: max(_room(session)[0], 0)])
    return True


def _queue(session: Session, lineups: list[tuple[Ladder, tuple[int, ...]]]) -> None:
    """Those that can still be played: they were chosen outside this transaction."""
    chosen = select(Version).where(Version.id.in_({id for _, ids in lineups for id in ids}))
    playing = {
        ladder: {version.id: version for version in session.scalars(chosen.where(plays_on(ladder)))}
        for ladder in {ladder for ladder, _ in lineups}
        if not (ladder.paused or ladder.ended_at)
    }
    matches = [
        new_match("ladder", ladder, [playing[ladder][id] for id in ids], ladder.id)
        for ladder, ids in lineups
        if playing.get(ladder, {}).keys() >= set(ids)
    ]
    queue_matches(session, matches)


def _room(session: Session) -> tuple[int, bool]:
    """How many matches to add, and whether only house bots can play for want of a sandbox."""
    slots = live_slots(session, "match")
    house_only = not any(slot.sandbox for slot in slots)
    return len(slots) - count_due(session, "match", len(slots), house_only), house_only


def _choose(
    session: Session, room: int, house_only: bool, rng: Random
) -> list[tuple[Ladder, tuple[int, ...]]]:
    used = usage.by_id(session, usage.USER, _USER_MINUTES)
    spent = _ladder_seconds(session)
    fields = {
        ladder: [c for c in _candidates(session, ladder) if c.owner is None or not house_only]
        for ladder in all_ladders(session)
        if not ladder.paused
    }
    lineups: list[tuple[Ladder, tuple[int, ...]]] = []
    while fields and len(lineups) < room:
        ladder = min(fields, key=lambda ladder: spent.get(ladder.id, 0) / ladder.share)
        lineup = choose_lineup(fields[ladder], ladder.rules.players, used, rng)
        if lineup is None:
            del fields[ladder]
            continue
        lineups.append((ladder, lineup))
        spent[ladder.id] = spent.get(ladder.id, 0) + _PENDING_SECONDS
        fields[ladder] = [
            replace(c, pending=c.pending + 1) if c.id in lineup else c for c in fields[ladder]
        ]
    return lineups


def _ladder_seconds(session: Session) -> dict[int, float]:
    spent = usage.by_id(session, usage.LADDER, _LADDER_MINUTES)
    for ladder_id in session.scalars(select(Match.ladder_id).join(Job)):
        if ladder_id:
            spent[ladder_id] = spent.get(ladder_id, 0) + _PENDING_SECONDS
    return spent


def _candidates(session: Session, ladder: Ladder) -> list[Candidate]:
    # Filtered here, not in SQL, or the planner would walk all the ladder's matches.
    unplayed = select(Participant.version_id, Match.ladder_id).join(Match)
    seats = session.execute(unplayed.where(Match.id.in_(select(Job.match_id))))
    pending = Counter(version_id for version_id, ladder_id in seats if ladder_id == ladder.id)
    rated = (Standing.version_id == Version.id) & (Standing.ladder_id == ladder.id)
    played = (Tally.version_id == Version.id) & (Tally.name == ladder_games(ladder.id))
    columns = Bot.owner_id, Standing.elo, Standing.field_error, Standing.resting, Tally.value
    query = select(Version.id, *columns).join(Bot).outerjoin(Standing, rated)
    rows = session.execute(query.outerjoin(Tally, played).where(plays_on(ladder)))
    return [
        Candidate(
            id=id,
            owner=owner,
            elo=ANCHOR_ELO if elo is None else elo,
            field_error=math.inf if error is None else error,
            games=int(games or 0),
            pending=pending[id],
            resting=bool(resting),
        )
        for id, owner, elo, error, resting, games in rows
    ]
