"""Whose fair share a match's slot time comes out of."""

import pytest

from raurau_platform.bots.house import house_version
from raurau_platform.bots.models import Version
from raurau_platform.ladders.manage import ladder_named
from raurau_platform.matches.queueing import queue_match
from raurau_platform.queue import usage
from support.results import store


@pytest.mark.parametrize(
    ("kind", "older", "newer"),
    [("ladder", 20, 10 + 30 + 40), ("challenge", 100, 0), ("tournament", 0, 0)],
)
def test_slot_time_goes_by_cpu_and_the_house_plays_on_the_newest_upload(arena, kind, older, newer):
    ada, bob = arena.user("ada"), arena.user("bob")
    ids = [arena.active_version(user) for user in (ada, bob)]
    with arena.write() as session:
        table = ladder_named(session, "table")
        house = [house_version(session, name) for name in ("house:greedy", "house:random")]
        versions = [*(session.get(Version, id) for id in ids), *house]
        whose = {"ladder": {"ladder_id": table.id}, "challenge": {"challenger_id": ada.id}}
        match = queue_match(session, kind, table, versions, **whose.get(kind, {}))
        store(session, match.id, cpu=(1, 2, 3, 4), slot_seconds=100)
        charged = usage.by_id(session, usage.USER, 60)
        assert [charged.get(user.id, 0) for user in (ada, bob)] == pytest.approx(
            [older, newer], abs=0.01
        )
        ladders = usage.by_id(session, usage.LADDER, 60)
        assert ladders == ({table.id: 100} if kind == "ladder" else {})
