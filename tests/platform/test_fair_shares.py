"""Tournaments, challenges and similarity reports share the slots for matches."""

from datetime import timedelta
from pathlib import Path

import pytest
from sqlalchemy import select

from raurau_platform.bots.house import house_version
from raurau_platform.bots.models import Version
from raurau_platform.matches.models import Match
from raurau_platform.queue import jobs
from raurau_platform.queue.models import SPARE, Job
from raurau_platform.services.backup import restore_backup
from raurau_platform.services.challenges import challenge
from raurau_platform.storage.columns import now
from raurau_platform.tournaments.models import Tournament
from raurau_platform.tournaments.similarity import queue_report
from raurau_platform.worker import claims
from support.contests import Cup


def start_cup(arena, organiser):
    """Start a tournament of the house bots, and give its requester."""
    cup = Cup(arena, arena.user(organiser, "organiser"), house_bots=True)
    cup.act("start")
    cup.advance()
    return f"tournament:{cup.id}"


def make_challenges(arena, name, count=1):
    user = arena.user(name)
    bot_id = arena.get(Version, arena.active_version(user)).bot_id
    with arena.write() as session:
        for _ in range(count):
            challenge(session, user, bot_id, house_version(session, "house:greedy").bot_id)
    return f"user:{user.id}"


def claim(arena, lane="match"):
    with arena.write() as session:
        return claims.claim(session, lane, 60)


def finish(arena, job):
    with arena.write() as session:
        session.delete(session.get(Job, job.id))
    return job.requester


@pytest.fixture
def patience_is_over(monkeypatch):
    return lambda: monkeypatch.setattr(jobs, "now", lambda: now() + timedelta(seconds=4))


def test_a_free_slot_goes_to_whoever_holds_the_fewest(either_arena):
    arena = either_arena
    first = start_cup(arena, "tina")
    assert [claim(arena).requester for _ in range(3)] == [first] * 3
    second, ada = start_cup(arena, "tom"), make_challenges(arena, "ada")
    assert [claim(arena).requester for _ in range(5)] == [second, ada, second, second, first]


def test_with_one_slot_all_take_turns_and_ladders_come_last(either_arena):
    arena = either_arena
    arena.queue("house:random", "house:greedy")
    cup = start_cup(arena, "tina")
    ada, bob = make_challenges(arena, "ada", 3), make_challenges(arena, "bob")
    with arena.write() as session:
        queue_report(session, session.scalar(select(Tournament)))
    order = [finish(arena, job) for job in iter(lambda: claim(arena), None)]
    assert order[:9] == [cup, ada, bob, "similarity:1", cup, ada, cup, ada, cup]
    assert order.index(None) == len(order) - 1


def test_a_spare_slot_serves_only_those_left_without_any(either_arena, patience_is_over):
    arena = either_arena
    arena.queue("house:random", "house:greedy")
    start_cup(arena, "tina")
    playing = claim(arena)
    ada = make_challenges(arena, "ada", 2)
    assert claim(arena, SPARE) is None  # a slot for matches may yet come free
    patience_is_over()
    assert claim(arena, SPARE).requester == ada
    assert claim(arena, SPARE) is None
    match = arena.get(Match, playing.match_id)
    assert (match.status, match.attempt) == ("running", 1)
    with arena.read() as session:  # which is how Celery knows the idle slots
        assert jobs.count_jobs(session, "match", running=True) == 1


def test_a_job_that_a_spare_slot_puts_back_is_for_any_slot(arena, patience_is_over):
    make_challenges(arena, "ada")
    patience_is_over()
    borrowed = claim(arena, SPARE)
    with arena.write() as session:
        claims.release(session, jobs.held_job(session, borrowed.lease))
    assert claim(arena).id == borrowed.id


def test_jobs_from_before_an_upgrade_get_their_requester(either_arena):
    sample = Path(__file__).with_name("released-tournaments") / "format-2" / "arena.sqlite3"
    restore_backup(either_arena.settings, sample)
    assert claim(either_arena).requester == "tournament:1"
