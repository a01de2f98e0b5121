"""Which version plays, and the quotas on an author's bots."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from raurau_platform.accounts.models import User
from raurau_platform.bots.models import Code, Version
from raurau_platform.bots.ownership import own_version
from raurau_platform.core.errors import Conflict, Forbidden, Refused
from raurau_platform.core.names import clean_name, name_key
from raurau_platform.ladders.manage import ladder_named
from raurau_platform.ladders.totals import read_totals
from raurau_platform.matches.models import Match, Report
from raurau_platform.matches.recordings import load_replay
from raurau_platform.policy.arena import the_arena
from raurau_platform.queue import jobs
from raurau_platform.services import lifecycle
from raurau_platform.services.challenges import challenge
from raurau_platform.services.deletion import delete_code
from raurau_platform.services.moderation import delete_account, suspend_user
from raurau_platform.worker import claims
from raurau_sandbox import Verdict
from support.arena import CRASHING_BOT, EXAMPLE, LocalArena


def statuses(arena, *versions):
    return [arena.get(Version, version).status for version in versions]


def test_a_rejected_version_never_displaces_the_active_one(either_arena):
    arena, ada = either_arena, either_arena.user("ada")
    good, bad = arena.upload(ada), arena.upload(ada, source=CRASHING_BOT)
    arena.work()
    assert statuses(arena, good, bad) == ["active", "rejected"]
    assert "ZeroDivisionError" in arena.get(Version, bad).message


def test_the_later_upload_wins_when_checks_end_out_of_order(arena):
    ada = arena.user("ada")
    first, second = arena.upload(ada), arena.upload(ada)
    for version in (second, first):
        with arena.write() as session:
            lifecycle.record_verdict(session, session.get(Version, version), Verdict(True, "", ""))
    assert statuses(arena, first, second) == ["retired", "active"]


def test_replacing_a_version_drops_its_queued_matches_and_going_back_works(either_arena):
    arena, ada = either_arena, either_arena.user("ada")
    old = arena.active_version(ada)
    dropped, kept = arena.queue(old, "house:greedy"), arena.queue("house:random", "house:greedy")
    new = arena.active_version(ada)
    assert arena.get(Match, dropped) is None
    assert arena.get(Match, kept).status == "queued"
    with arena.write() as session:
        lifecycle.activate(session, own_version(session, ada, old))
    assert statuses(arena, old, new) == ["active", "retired"]


def test_uploads_that_race_keep_to_the_quota_of_active_bots(either_arena):
    ada = either_arena.user("ada")

    def upload(number):
        try:
            return either_arena.upload(ada, f"bot {number}")
        except Conflict as error:
            assert "You can have 3 active bots" in str(error)

    with ThreadPoolExecutor(4) as pool:
        assert sum(map(bool, pool.map(upload, range(8)))) == 3


def test_deleting_old_code_makes_room_in_the_quota(arena):
    ada = arena.user("ada")
    with arena.write() as session:
        the_arena(session).code_mb = 1
    large = f"{EXAMPLE.read_text()}# {os.urandom(600_000).hex()}\n"
    old = arena.active_version(ada, source=large)
    with pytest.raises(Conflict, match="past 1 MB"):
        arena.upload(ada, source=large)
    with pytest.raises(Conflict, match="in use"), arena.write() as session:
        delete_code(session, session.get(Version, old))

    arena.active_version(ada)
    with arena.write() as session:
        delete_code(session, session.get(Version, old))
    assert statuses(arena, arena.upload(ada, source=large)) == ["checking"]
    with pytest.raises(Conflict, match="was deleted"), arena.write() as session:
        lifecycle.activate(session, session.get(Version, old))


def test_a_challenge_is_unrated_and_has_a_quota(arena):
    ada = arena.user("ada")
    own, other = (arena.get(Version, arena.active_version(ada, name)).bot_id for name in "ab")
    with arena.write() as session:
        the_arena(session).challenges_per_day = 1
        ladder_named(session, "duel").deals = 1
        match = challenge(session, ada, own, other)
    arena.work()
    with arena.write() as session:
        assert session.get(Match, match.id).status == "finished"
        assert read_totals(session, ladder_named(session, "duel")) == {}
        with pytest.raises(Conflict, match="in 24 hours"):
            challenge(session, ada, own, other)


def test_a_deleted_account_leaves_results_but_no_name_code_or_log(either_arena):
    arena, ada = either_arena, either_arena.user("ada")
    version = arena.active_version(ada, "lovelace")
    match_id = arena.play(version, "house:greedy")
    with arena.write() as session:
        before = read_totals(session, ladder_named(session, "duel"))
        delete_account(session, session.get(User, ada.id))
    with arena.read() as session:
        assert read_totals(session, ladder_named(session, "duel")) == before != {}
        replay = load_replay(session, session.get(Match, match_id))
        assert replay.players[0].name == f"deleted user {ada.id}/deleted bot {version} v1"
        assert session.query(Code).count() == session.query(Report).count() == 0


@pytest.mark.parametrize("end", [delete_account, lambda *who: suspend_user(*who, True)])
def test_an_upload_that_was_under_way_when_its_account_ended_is_refused(arena, end):
    ada = arena.user("ada")
    with arena.write() as session:
        end(session, session.get(User, ada.id))
    with pytest.raises(Forbidden, match="suspended or deleted"):
        arena.upload(ada)


def test_deleting_an_account_does_not_deadlock_with_its_check(postgres, tmp_path):
    arena = LocalArena(tmp_path, database_url=postgres.new_database())
    ada = arena.user("ada")
    version = arena.upload(ada)
    with arena.write() as slot:
        lease = claims.claim(slot, "check", 60).lease
    with arena.write() as slot:
        job = jobs.held_job(slot, lease)
        with arena.write() as site:
            delete_account(site, site.get(User, ada.id))
        lifecycle.record_verdict(
            slot, slot.get(Version, job.version_id), Verdict(True, "Fine.", "a private line")
        )
    assert statuses(arena, version) == ["rejected"]
    arena.database.close()


def test_only_the_start_of_an_endless_name_is_looked_at():
    accents = "\u0301" * 20_000 + "\u0316" * 20_000
    assert len(name_key(accents)) == 1000


@pytest.mark.parametrize("name", ["", " \u200b ", "a\x1b[2J", "a\0", "ab\u202ecd", "x" * 41])
def test_names_that_cannot_be_shown_are_refused(name):
    with pytest.raises(Refused, match="A name can"):
        clean_name(name, "A name")


def test_names_that_look_alike_are_one_name(either_arena):
    either_arena.user("Zoë  Ä")
    with pytest.raises(Conflict, match="is taken"):
        either_arena.user("zoe\u0308\u200b ä ")
