"""Leases, tries and outages."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import select, update

from raurau_platform.arena.status import why_uploads_wait
from raurau_platform.bots.models import Code, Version
from raurau_platform.jobs import queue
from raurau_platform.jobs.models import Job
from raurau_platform.jobs.runner import Runner
from raurau_platform.jobs.slots import slots_that_fit
from raurau_platform.matches.models import Match
from raurau_platform.storage.columns import now
from support.arena import LocalArena
from support.processes import wait_for

DUEL = ("house:careful", "house:greedy")


def claim(arena, lane="match", seconds=60):
    with arena.write() as session:
        return queue.claim(session, lane, seconds)


def make_due(arena):
    with arena.write() as session:
        session.execute(update(Job).values(run_after=now() - timedelta(seconds=1)))


def test_slots_that_race_never_claim_the_same_job(either_arena):
    queued = [either_arena.queue(*DUEL) for _ in range(20)]
    with ThreadPoolExecutor(4) as pool:
        jobs = list(pool.map(lambda _: claim(either_arena), range(24)))
    assert sorted(job.match_id for job in jobs if job) == queued


def test_only_the_current_lease_holds_a_job(either_arena):
    arena = either_arena
    arena.queue(*DUEL)
    stale = claim(arena, seconds=-1).lease
    with arena.write() as session:
        assert queue.take_back_expired(session) == 1
    make_due(arena)
    current = claim(arena).lease
    with arena.write() as session:
        assert queue.take_back_expired(session) == 0
        assert queue.held_job(session, stale) is None
        assert not queue.renew(session, stale, 60)
        assert queue.renew(session, current, 60)
        assert queue.held_job(session, current).match.attempt == 2


def test_a_match_that_cannot_succeed_fails_after_three_tries(either_arena):
    arena = either_arena
    version = arena.active_version(arena.user("ada"))
    match_id = arena.queue(version, "house:greedy")
    with arena.write() as session:
        session.delete(session.get(Code, version))
    statuses = []
    for _ in range(3):
        make_due(arena)
        arena.work()
        statuses.append(arena.get(Match, match_id).status)
    assert statuses == ["queued", "queued", "failed"]
    assert arena.get(Match, match_id).failure == "The code of ada/bot v1 was deleted."


def test_a_check_that_kills_three_workers_is_rejected_with_the_reason(arena):
    version = arena.upload(arena.user("ada"))
    for _ in range(3):
        make_due(arena)
        claim(arena, "check", seconds=-1)
        with arena.write() as session:
            queue.take_back_expired(session)
    version = arena.get(Version, version)
    assert version.status == "rejected"
    assert "Its worker died" in version.message


def test_outages_back_off_and_use_no_try_until_the_job_is_their_cause(arena):
    arena.queue(*DUEL)
    waits = []
    with arena.write() as session:
        job = session.scalar(select(Job))
        for _ in range(queue.MAX_OUTAGES):
            queue.note_outage(session, job, "The engine is gone.")
            waits.append(round((job.run_after - now()).total_seconds()))
        assert (job.tries, waits[:7]) == (0, [1, 2, 4, 8, 16, 30, 30])
        assert queue.claim(session, "match", 60) is None
        queue.note_outage(session, job, "The engine is gone.")
        assert job.tries == 1


def test_with_no_sandbox_house_bots_play_and_uploads_wait(tmp_path, fresh_data, monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/absent.sock")
    arena = LocalArena(tmp_path / "data", fresh_data, sandbox="docker")
    ada = arena.user("ada")
    upload = arena.upload(ada)
    held = arena.queue(arena.active_version(ada, "older"), "house:greedy")
    played = arena.play(*DUEL)
    assert arena.get(Version, upload).status == "checking"
    assert [arena.get(Match, id).status for id in (held, played)] == ["queued", "finished"]

    def problem():
        with arena.read() as session:
            return why_uploads_wait(session)

    assert "No worker is running" in problem()
    with Runner(arena.settings, "check"):
        wait_for(lambda: "Uploads wait, and only house bots play" in problem(), "the cause")
        assert "Docker" in problem()


@pytest.mark.parametrize(
    ("cores", "memory_mb", "slots"), [(2, 24_000, 2), (16, 8192, 3), (4, 1024, 1)]
)
def test_slots_are_sized_by_memory_and_cores(cores, memory_mb, slots):
    assert slots_that_fit(cores, memory_mb, bot_memory_mb=512) == slots
