"""Keeps a short queue of ladder matches, so that each is chosen on fresh ratings."""

import math
from collections import defaultdict
from random import Random
from typing import NamedTuple

from sqlalchemy import ColumnElement, exists, select
from sqlalchemy.orm import Session

from raurau_platform.bots.house import ANCHOR, cost_of
from raurau_platform.bots.models import Bot, Tally, Version
from raurau_platform.bots.tallies import ladder_games
from raurau_platform.ladders.manage import all_ladders
from raurau_platform.ladders.matchmaker import Candidate, choose_lineup
from raurau_platform.ladders.models import Ladder, Pair, Standing
from raurau_platform.ladders.participation import plays_on
from raurau_platform.matches.models import Match, Participant
from raurau_platform.matches.queueing import (
    FIRST_MATCH_PRIORITY,
    LADDER_PRIORITY,
    new_match,
    queue_matches,
)
from raurau_platform.queue import usage
from raurau_platform.queue.jobs import due_jobs
from raurau_platform.queue.models import Job
from raurau_platform.queue.slots import live_slots
from raurau_platform.stats.placement import PLACING_GAMES
from raurau_platform.stats.rating import ANCHOR_ELO
from raurau_platform.storage.database import lock, writing

_USER_MINUTES = 60
_LADDER_MINUTES = 10
# What a match is taken to cost its ladder until it has been played.
_PENDING_SECONDS = 1.0


class _Lineup(NamedTuple):
    ladder: Ladder
    versions: tuple[int, ...]
    is_first_match: bool


class _Room(NamedTuple):
    """How many matches the queue can take. An upload's first match may pass those that wait."""

    matches: int
    first_matches: int
    house_only: bool
    """Whether only house bots can play, for want of a sandbox."""

    def takes(self, added: int, is_first_match: bool) -> bool:
        return added < (self.first_matches if is_first_match else self.matches)


def fill_ladders(session: Session, rng: Random) -> bool:
    """Top up the queue. False means that there was room, but every version rests."""
    room = _room(session)
    if room.matches <= 0 and not (room.first_matches > 0 and _has_newcomer(session)):
        return True
    lineups = _choose(session, room, rng)
    if not lineups:
        return False
    with writing(session):
        lock(session, "fill")
        room = _room(session)
        _queue(
            session, [each for n, each in enumerate(lineups) if room.takes(n, each.is_first_match)]
        )
    return True


def _queue(session: Session, lineups: list[_Lineup]) -> None:
    """Queue those lineups that can still play. They were chosen outside this transaction."""
    chosen = select(Version).where(Version.id.in_({id for each in lineups for id in each.versions}))
    playing = {
        ladder: {version.id: version for version in session.scalars(chosen.where(plays_on(ladder)))}
        for ladder in {each.ladder for each in lineups}
        if not (ladder.paused or ladder.ended_at)
    }
    for first, priority in (True, FIRST_MATCH_PRIORITY), (False, LADDER_PRIORITY):
        matches = [
            _ladder_match(ladder, [playing[ladder][id] for id in ids])
            for ladder, ids, is_first_match in lineups
            if is_first_match == first and playing.get(ladder, {}).keys() >= set(ids)
        ]
        queue_matches(session, matches, priority=priority)


def _ladder_match(ladder: Ladder, versions: list[Version]) -> Match:
    """A match with a slow house bot has fewer deals, so that it holds up the others no longer."""
    match = new_match("ladder", ladder, versions, ladder.id)
    cost = max(cost_of(version.bot.name, version.bot.owner_id) for version in versions)
    match.deals = max(1, match.deals // cost)
    return match


def _room(session: Session) -> _Room:
    slots = live_slots(session, "match")
    house_only = not any(slot.sandbox for slot in slots)
    due = due_jobs("match", house_only).with_only_columns(Job.priority).limit(len(slots))
    waiting = session.scalars(due).all()
    urgent = sum(priority <= FIRST_MATCH_PRIORITY for priority in waiting)
    return _Room(len(slots) - len(waiting), 0 if house_only else len(slots) - urgent, house_only)


def _has_newcomer(session: Session) -> bool:
    """Whether an upload may be waiting for its first match. It is much quicker than `_choose`."""
    uploads = select(Version.id).join(Bot).where(Bot.owner_id.is_not(None)).limit(1)
    return any(
        session.scalar(uploads.where(plays_on(ladder), ~exists().where(_games_on(ladder))))
        for ladder in all_ladders(session)
        if not ladder.paused
    )


def _choose(session: Session, room: _Room, rng: Random) -> list[_Lineup]:
    used = usage.by_id(session, usage.USER, _USER_MINUTES)
    spent = _ladder_seconds(session)
    fields = {
        ladder: [c for c in _candidates(session, ladder) if c.owner is None or not room.house_only]
        for ladder in all_ladders(session)
        if not ladder.paused
    }
    lineups: list[_Lineup] = []
    while fields:
        urgent = [each for each in fields if any(c.awaits_first_match for c in fields[each])]
        if not room.takes(len(lineups), bool(urgent)):
            break
        ladder = min(urgent or fields, key=lambda ladder: spent.get(ladder.id, 0) / ladder.share)
        lineup = choose_lineup(fields[ladder], ladder.rules.players, used, rng)
        if lineup is None:
            del fields[ladder]
            continue
        lineups.append(_Lineup(ladder, lineup, bool(urgent)))
        spent[ladder.id] = spent.get(ladder.id, 0) + _PENDING_SECONDS
        fields[ladder] = [c.with_match(lineup) if c.id in lineup else c for c in fields[ladder]]
    return lineups


def _ladder_seconds(session: Session) -> dict[int, float]:
    spent = usage.by_id(session, usage.LADDER, _LADDER_MINUTES)
    for ladder_id in session.scalars(select(Match.ladder_id).join(Job)):
        if ladder_id:
            spent[ladder_id] = spent.get(ladder_id, 0) + _PENDING_SECONDS
    return spent


def _games_on(ladder: Ladder) -> ColumnElement[bool]:
    """The SQL condition that a `Tally` counts a `Version`'s games on this ladder."""
    return (Tally.version_id == Version.id) & (Tally.name == ladder_games(ladder.id))


def _candidates(session: Session, ladder: Ladder) -> list[Candidate]:
    rated = (Standing.version_id == Version.id) & (Standing.ladder_id == ladder.id) & Standing.rated
    figures = Standing.elo, Standing.field_error, Standing.resting, Standing.forfeit_rate
    query = select(Version.id, Bot.owner_id, Bot.name, Tally.value, Standing.placed, *figures)
    query = query.join(Bot).outerjoin(Standing, rated).outerjoin(Tally, _games_on(ladder))
    rows = session.execute(query.where(plays_on(ladder))).all()
    met = _opponents(session, ladder, [row.id for row in rows if row.owner_id and not row.placed])
    candidates = {
        row.id: Candidate(
            id=row.id,
            owner=row.owner_id,
            elo=ANCHOR_ELO if row.elo is None else row.elo,
            field_error=math.inf if row.field_error is None else row.field_error,
            # Or a bot whose matches are shorter would get more of them.
            games=int(row.value or 0) * cost_of(row.name, row.owner_id),
            pending=0,
            resting=bool(row.resting),
            placed=row.id not in met,
            met=frozenset(met.get(row.id, ())),
            forfeit_rate=row.forfeit_rate or 0,
            is_anchor=row.name == ANCHOR,
        )
        for row in rows
    }
    for lineup in _unplayed_lineups(session, ladder):
        candidates |= {id: candidates[id].with_match(lineup) for id in lineup & candidates.keys()}
    return list(candidates.values())


def _opponents(session: Session, ladder: Ladder, versions: list[int]) -> dict[int, set[int]]:
    """Whom each of these versions has met, in enough games to count for placing it."""
    met: dict[int, set[int]] = {id: set() for id in versions}
    for own, other, lost in (Pair.a, Pair.b, Pair.a_forfeits), (Pair.b, Pair.a, Pair.b_forfeits):
        query = select(own, other).where(Pair.ladder_id == ladder.id, own.in_(versions))
        for id, opponent in session.execute(query.where(Pair.games + lost >= PLACING_GAMES)):
            met[id].add(opponent)
    return met


def _unplayed_lineups(session: Session, ladder: Ladder) -> list[set[int]]:
    # Filtered here, not in SQL, or the planner would walk all the ladder's matches.
    seats = select(Match.id, Match.ladder_id, Participant.version_id).join(Participant)
    lineups = defaultdict[int, set[int]](set)
    for id, ladder_id, version in session.execute(seats.where(Match.id.in_(select(Job.match_id)))):
        if ladder_id == ladder.id:
            lineups[id].add(version)
    return list(lineups.values())
