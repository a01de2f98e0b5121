"""The ladders on a real database: filling the queue, storing the fit, and resting."""

from collections import Counter
from dataclasses import astuple, replace
from datetime import timedelta
from random import Random

import pytest
from sqlalchemy import select

from raurau_platform.bots.models import Version
from raurau_platform.ladders.fitting import is_stale, refit
from raurau_platform.ladders.leaderboard import (
    leaderboard,
    rating_history,
    records_of,
    standings_of,
)
from raurau_platform.ladders.manage import ladder_named, pause_ladder
from raurau_platform.ladders.queueing import fill_ladders
from raurau_platform.ladders.totals import read_totals, rebuild_totals
from raurau_platform.matches.models import Match
from raurau_platform.queue import usage
from raurau_platform.queue.models import Job, Slot
from raurau_platform.storage.columns import now
from raurau_platform.worker import claims


def fill(arena, slots, sandbox="jail"):
    """The queued matches, after a fill for so many live slots."""
    with arena.write() as session:
        common = {"lane": "match", "description": "", "problem": "", "busy": False}
        for number in range(slots):
            until = now() + timedelta(hours=1)
            session.merge(Slot(name=str(number), sandbox=sandbox, alive_until=until, **common))
    with arena.read() as session:
        fill_ladders(session, Random(1))
        return session.scalars(select(Match).where(Match.status == "queued")).all()


def owners(match):
    return [seat.version.bot.owner_id for seat in match.participants]


def test_both_ladders_fill_on_a_fresh_arena_and_most_goes_to_duels(either_arena):
    assert Counter(len(match.participants) for match in fill(either_arena, 10)) == {2: 8, 4: 2}
    assert len(fill(either_arena, 10)) == 10


def test_a_match_that_is_backing_off_leaves_no_slot_idle(arena):
    arena.queue("house:careful", "house:greedy")
    with arena.write() as session:
        claims.release(session, session.scalar(select(Job)), wait_seconds=600)
    assert len(fill(arena, 1)) == 2


def test_shares_go_by_time_and_a_paused_ladder_gets_none(arena):
    with arena.write() as session:
        usage.add(session, {f"{usage.LADDER}{ladder_named(session, 'duel').id}": 100})
    assert [len(match.participants) for match in fill(arena, 3)] == [4, 4, 4]
    with arena.write() as session:
        pause_ladder(session, ladder_named(session, "table"), True)
    assert [len(match.participants) for match in fill(arena, 3)] == [2, 2, 2]


def test_two_bots_of_one_user_never_meet_and_the_youngest_starts(arena):
    ada = arena.user("ada")
    for name in "abc":
        arena.active_version(ada, name)
    matches = fill(arena, 40)
    assert {owners(match).count(ada.id) for match in matches} <= {0, 1}
    assert {owners(match).index(ada.id) for match in matches if ada.id in owners(match)} == {0}


def test_without_a_sandbox_only_house_bots_are_queued(arena):
    arena.active_version(arena.user("ada"))
    assert {owner for match in fill(arena, 10, sandbox="") for owner in owners(match)} == {None}


def test_a_ladder_idles_when_all_rest_and_wakes_at_an_upload(arena):
    arena.queue("house:random", "house:greedy", deals=1)
    arena.queue("house:master", "house:greedy", deals=1)
    arena.play("house:careful", "house:expert", deals=1)
    resting = replace(arena.settings, rest_games=2)
    with arena.write() as session:
        pause_ladder(session, ladder_named(session, "table"), True)
    with arena.read() as session:
        duel = ladder_named(session, "duel")
        assert is_stale(session, duel, resting)
        refit(session, duel, resting)
        assert not is_stale(session, duel, resting)
    assert fill(arena, 2) == []
    new = arena.active_version(arena.user("ada"))
    assert [match.participants[0].version_id for match in fill(arena, 2)] == [new, new]


def test_results_reach_the_leaderboard_and_can_be_recomputed(either_arena):
    arena, ada = either_arena, either_arena.user("Ada")
    weak = "import raurau.house\nclass Weak(raurau.house.RandomBot): pass\n"
    arena.play(arena.active_version(ada, source=weak), "house:greedy", deals=5)
    version_id = arena.active_version(ada)
    match = arena.get(Match, arena.play(version_id, "house:greedy", deals=10))
    wins = sum((a < b) + (a == b) / 2 for deal in match.places for a, b in deal)

    with arena.write() as session:
        duel, version = ladder_named(session, "duel"), session.get(Version, version_id)
        entries = {entry.version.label: entry for entry in leaderboard(session, duel).items}
        assert list(entries) == sorted(entries, key=lambda label: -entries[label].elo)
        mine, greedy = entries.pop("Ada/bot v2"), entries.pop("house:greedy")
        assert entries == {}
        assert (greedy.elo, greedy.games, mine.games) == (1500, 30, 20)
        assert mine.low < mine.elo < mine.high and mine.provisional
        assert leaderboard(session, duel, search="aDa").items == [mine]
        assert leaderboard(session, duel, search="%").items == []

        old, new = rating_history(session, duel, version.bot)
        assert (old.games, new.games, new.elo) == (10, 20, mine.elo)
        assert mine.trend == pytest.approx(mine.elo - standings_of(session, old.version)[0].elo)
        [record] = records_of(session, duel, version).items
        assert record.score == match.participants[0].score == wins / 20

        running = {pair: astuple(total) for pair, total in read_totals(session, duel).items()}
        rebuild_totals(session, duel)
        assert {p: astuple(t) for p, t in read_totals(session, duel).items()} == running
        assert list(usage.by_id(session, usage.USER, 60)) == [ada.id]
