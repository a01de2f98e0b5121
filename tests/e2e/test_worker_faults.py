"""Workers, schedulers, Redis and PostgreSQL die, and every match still counts exactly once."""

import time
from contextlib import ExitStack

import pytest
from sqlalchemy import delete, func, select

from raurau_platform.bots.house import house_version
from raurau_platform.bots.models import Version
from raurau_platform.ladders.manage import ladder_named
from raurau_platform.matches.models import Match
from raurau_platform.matches.queueing import queue_match
from raurau_platform.queue.models import Job
from raurau_platform.worker.celery import TASK, make_celery
from support.arena import LocalArena
from support.cluster import LEASE_SECONDS, Cluster, assert_all_end
from support.processes import wait_for
from support.servers import Postgres, Redis

pytestmark = pytest.mark.slow


def start_cluster(folder, celery):
    with ExitStack() as stack:
        postgres = stack.enter_context(Postgres.running()) if celery else None
        redis = stack.enter_context(Redis.running()) if celery else None
        arena = LocalArena(folder / "data", database_url=postgres.new_database() if celery else "")
        stack.callback(arena.database.close)
        cluster = stack.enter_context(Cluster(arena, folder, redis))
        cluster.postgres = postgres
        # Two schedulers throughout.
        for command in ("scheduler", "scheduler", "worker"):
            cluster.start(command)
        yield cluster


class Faults:
    """What must hold with either kind of storage."""

    def test_a_slot_is_killed_in_mid_match(self, cluster):
        match_id, slot = cluster.start_a_match()
        bots = slot.children(recursive=True)
        slot.kill()
        assert cluster.wait_until_finished(match_id).attempt == 2
        assert_all_end(bots)

    def test_a_slot_freezes_past_its_lease_and_wakes(self, cluster):
        match_id, slot = cluster.start_a_match()
        with cluster.arena.write():  # so that it is not frozen holding SQLite's write lock
            slot.suspend()
        try:
            wait_for(lambda: cluster.match(match_id).status == "queued", "the lease to run out")
        finally:
            slot.resume()
        assert cluster.wait_until_finished(match_id).attempt == 2

    def test_a_challenge_is_played_beside_a_long_match_in_the_only_slot(self, cluster):
        def ask_for(deals, name):
            user = cluster.arena.user(name)
            with cluster.arena.write() as session:
                versions = [
                    session.get(Version, cluster.dawdler),
                    house_version(session, "house:greedy"),
                ]
                terms = ladder_named(session, "duel")
                match = queue_match(session, "challenge", terms, versions, challenger_id=user.id)
                match.deals = deals
            return match.id

        long = ask_for(1000, "lena")
        wait_for(lambda: cluster.match(long).status == "running", "the long match to start")
        cluster.wait_until_finished(ask_for(1, "sam"))
        assert (cluster.match(long).status, cluster.match(long).attempt) == ("running", 1)
        with cluster.arena.write() as session:
            session.execute(delete(Match).where(Match.id == long))

    def test_an_upload_is_checked_while_the_only_match_slot_is_stuck(self, cluster):
        match_id, slot = cluster.start_a_match()
        with cluster.arena.write():
            slot.suspend()
        try:
            upload = cluster.arena.upload(cluster.arena.user("ada"))
            wait_for(lambda: cluster.arena.get(Version, upload).status == "active", "the check")
        finally:
            slot.resume()
        cluster.wait_until_finished(match_id)

    def test_two_schedulers_keep_the_queue_short(self, cluster):
        def count(*conditions):
            with cluster.arena.read() as session:
                return session.scalar(select(func.count()).where(*conditions))

        def one_more_has_finished():
            assert count(Job.lane == "match", Job.lease.is_(None)) <= 1
            return count(Match.status == "finished") > before

        before = count(Match.status == "finished")
        cluster.pause(False)
        wait_for(one_more_has_finished, "a ladder match")
        cluster.pause(True)
        wait_for(lambda: not count(Job.lane == "match"), "the queue to drain")
        cluster.assert_counted_once()
        assert "Traceback" not in cluster.output()


class TestOnSqlite(Faults):
    @pytest.fixture(scope="class")
    @classmethod
    def cluster(cls, tmp_path_factory):
        yield from start_cluster(tmp_path_factory.mktemp("sqlite"), celery=False)


class TestWithCelery(Faults):
    @pytest.fixture(scope="class")
    @classmethod
    def cluster(cls, tmp_path_factory):
        yield from start_cluster(tmp_path_factory.mktemp("celery"), celery=True)

    def test_messages_are_doubled_and_then_flushed(self, cluster):
        match_id, _ = cluster.start_a_match()
        with make_celery(cluster.redis.url) as celery:
            for _ in range(3):
                celery.send_task(TASK, queue="match", task_id="the same message")
        assert cluster.wait_until_finished(match_id).attempt == 1

        match_id = cluster.arena.queue("house:careful", "house:greedy")
        cluster.redis.client.flushall()
        assert cluster.wait_until_finished(match_id).attempt == 1

    def test_redis_restarts(self, cluster):
        cluster.redis.kill()
        match_id = cluster.arena.queue("house:careful", "house:greedy")
        wait_for(lambda: "Redis does not answer" in cluster.output(), "the outage to be logged")
        cluster.redis.start()
        assert cluster.wait_until_finished(match_id).attempt == 1

    def test_postgres_is_away_for_longer_than_a_lease(self, cluster):
        match_id, _ = cluster.start_a_match()
        cluster.postgres.kill()
        time.sleep(LEASE_SECONDS + 1)
        cluster.postgres.start()
        # The first attempt's result is kept, so the outage has cost no try.
        assert cluster.wait_until_finished(match_id).attempt == 1
        assert "The database cannot be used just now" in cluster.output()
