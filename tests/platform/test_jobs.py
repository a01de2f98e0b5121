"""Leases, tries and outages."""

import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import select, text, update

from raurau_platform.bots.models import Code, Version
from raurau_platform.bots.uploads import checks_ahead
from raurau_platform.matches.models import Match
from raurau_platform.queue import jobs
from raurau_platform.queue.models import Job
from raurau_platform.services.status import why_uploads_wait
from raurau_platform.storage.columns import now
from raurau_platform.storage.database import UNAVAILABLE
from raurau_platform.worker import claims
from raurau_platform.worker.capacity import slots_that_fit
from raurau_platform.worker.connection import SlotDatabase
from raurau_platform.worker.runner import Runner
from support.arena import LocalArena
from support.processes import wait_for

DUEL = ("house:careful", "house:greedy")


def claim(arena, lane="match", seconds=60):
    with arena.write() as session:
        return claims.claim(session, lane, seconds)


def expired(arena):
    with arena.read() as session:
        return session.scalar(jobs.expired_jobs())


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
        assert claims.take_back_expired(session) == 1
    make_due(arena)
    current = claim(arena).lease
    with arena.write() as session:
        assert claims.take_back_expired(session) == 0
        assert jobs.held_job(session, stale) is None
        assert not jobs.renew(session, stale, 60)
        assert jobs.renew(session, current, 60)
        assert session.get(Match, jobs.held_job(session, current).match_id).attempt == 2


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
            claims.take_back_expired(session)
    version = arena.get(Version, version)
    assert version.status == "rejected"
    assert "Its worker died" in version.message


def test_one_authors_uploads_do_not_hold_up_anothers(either_arena):
    arena = either_arena
    ada, bob = arena.user("ada"), arena.user("bob")
    first, second, third, bobs = (arena.upload(user) for user in (ada, ada, ada, bob))
    order = [first, bobs, second, third]
    with arena.read() as session:
        assert [checks_ahead(session, session.get(Version, id)) for id in order] == [0, 1, 2, 3]
    assert [claim(arena, "check").version_id for _ in order] == order


def test_a_transaction_that_postgres_ended_for_idling_is_an_outage(postgres, tmp_path):
    arena = LocalArena(tmp_path, database_url=postgres.new_database())
    with pytest.raises(UNAVAILABLE), arena.write() as session:
        session.execute(text("SET LOCAL idle_in_transaction_session_timeout = 10"))
        time.sleep(0.5)
        session.execute(select(Job))
    arena.database.close()


def test_the_heart_beats_on_after_an_error(tmp_path, fresh_data, caplog):
    health_file = tmp_path / "not yet" / "healthy"
    arena = LocalArena(tmp_path / "data", fresh_data, health_file=str(health_file), lease_seconds=1)
    with Runner(arena.settings, "match") as runner:
        runner.run_one()
        wait_for(lambda: "A heartbeat failed" in caplog.text, "the error")
        health_file.parent.mkdir()
        wait_for(health_file.exists, "the next beat")


def test_a_job_whose_failure_cannot_be_noted_is_left_to_be_taken_back(tmp_path, fresh_data):
    arena = LocalArena(tmp_path / "data", fresh_data, lease_seconds=1)
    arena.queue(*DUEL, deals=1)
    with arena.write() as session:
        for change in ("DELETE", "UPDATE OF tries"):
            trigger = f"CREATE TRIGGER no_{change[:6]} BEFORE {change} ON jobs"
            session.execute(text(f"{trigger} BEGIN SELECT RAISE(ABORT, 'no'); END"))
    with Runner(arena.settings, "match") as runner:
        assert runner.run_one()
        wait_for(lambda: expired(arena), "the lease to run out")


def test_outages_back_off_and_use_no_try_until_the_job_is_their_cause(arena, monkeypatch):
    arena.queue(*DUEL)
    waits, moment = [], now()
    monkeypatch.setattr(jobs, "now", lambda: moment)
    with arena.write() as session:
        job = session.scalar(select(Job))
        for _ in range(claims.MAX_OUTAGES):
            claims.note_outage(session, job, "sandbox", "The engine is gone.")
            waits.append((job.run_after - moment).total_seconds())
        assert (job.tries, waits[:7]) == (0, [1, 2, 4, 8, 16, 30, 30])
        assert claims.claim(session, "match", 60) is None
        claims.note_outage(session, job, "sandbox", "The engine is gone.")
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
    ("cores", "memory_mb", "slots"), [(2, 24_000, 2), (16, 8192, 2), (4, 1024, 1)]
)
def test_slots_are_sized_by_memory_and_cores(cores, memory_mb, slots):
    assert slots_that_fit(cores, memory_mb, bot_memory_mb=512) == slots


def test_a_slot_for_matches_helps_with_a_rush_of_checks(tmp_path, monkeypatch):
    monkeypatch.setattr("raurau_platform.queue.jobs._CHECKS_IN_A_RUSH", 2)
    arena = LocalArena(tmp_path)
    versions = [arena.upload(arena.user(name)) for name in ("ada", "bob")]
    with Runner(arena.settings, "match") as runner:
        assert runner.run_one() and not runner.run_one()
    assert [arena.get(Version, id).status for id in versions] == ["active", "checking"]


@pytest.mark.slow
def test_slots_keep_no_connection_while_postgres_is_over_half_full(tmp_path, postgres):
    arena = LocalArena(tmp_path, database_url=postgres.new_database())
    slots = [SlotDatabase(arena.settings) for _ in range(110)]
    try:
        for slot in slots:
            with slot.read() as session:
                assert session.get(Version, 1)
            slot.give_back()
        assert not slots[0].is_crowded and slots[-1].is_crowded
    finally:
        for slot in slots:
            slot.close()
