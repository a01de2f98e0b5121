"""Quarantine on one ladder and on all, lifting it, and leaving a ladder."""

import sqlite3
from contextlib import closing
from pathlib import Path
from random import Random

import pytest

from raurau import Rules
from raurau_platform.bots.models import Version
from raurau_platform.ladders.manage import add_ladder, ladder_named, pause_ladder
from raurau_platform.ladders.participation import quarantines_of
from raurau_platform.ladders.queueing import _choose, _Room
from raurau_platform.matches.models import Match
from raurau_platform.policy.arena import the_arena
from raurau_platform.queue.models import UsageMinute
from raurau_platform.services.backup import restore_backup
from raurau_sandbox import Clock
from support.arena import CRASHING_BOT, site_of
from support.commands import raurau
from support.results import finish, forfeit_thrice, queue_on
from support.site import text_of


def held(arena, version):
    """The version's status, and the ladders on which it is quarantined."""
    with arena.read() as session:
        row = session.get(Version, version)
        return row.status, [each.ladder_name for each in quarantines_of(session, row)]


def chosen_on(arena, version):
    """The ladders on which the matchmaker gives it matches, while nobody is over their share."""
    with arena.write() as session:
        session.query(UsageMinute).delete()
        lineups = _choose(session, _Room(30, 30, False), Random(1))
        return {ladder.name for ladder, ids, _ in lineups if version in ids}


def listed(town, ladder="duel"):
    entries = town.client().get(f"/api/v1/ladders/{ladder}/leaderboard").json["entries"]
    return {entry["version_id"]: entry["rank"] for entry in entries}


def lift(client, version, ladder):
    return client.post(f"/api/v1/versions/{version}/ladders/{ladder}/lift-quarantine")


@pytest.mark.parametrize(
    ("forfeits", "ladders"),
    [
        ([26, 26, 26], ["duel"]),
        ([25, 25, 25], []),
        ([100, 100], []),
        ([100, 100, 25, 100, 100], []),
        ([0, 26, 26, 26], ["duel"]),
    ],
)
def test_it_takes_over_a_quarter_of_the_games_in_three_matches_running(town, forfeits, ladders):
    for count in forfeits:
        finish(town, queue_on(town, "duel", town.active), forfeits=count)
    assert held(town, town.active) == ("active", ladders)


def test_each_ladder_counts_its_own_matches(town):
    for ladder, count in [("duel", 99), ("table", 99), ("duel", 99), ("table", 0)]:
        finish(town, queue_on(town, ladder, town.active), forfeits=count)
    assert held(town, town.active) == ("active", [])
    finish(town, queue_on(town, "duel", town.active), forfeits=99)
    assert held(town, town.active) == ("active", ["duel"])


def test_a_quarantine_stops_one_ladder_and_names_it_with_the_log(town, desk):
    version, owner = town.active_version(town.other, "magpie", CRASHING_BOT), town.other
    last = [town.play(version, "house:greedy", deals=1) for _ in range(3)][-1]
    assert chosen_on(town, version) == {"table"} and version not in listed(town)
    assert sorted(listed(town).values()) == [1, 2]
    client, reason = town.client(owner), "It forfeited 6 of 6 games in its last 3 matches on duel."
    assert client.get(f"/api/v1/versions/{version}").json["quarantines"] == [
        {"ladder": "duel", "match_id": last, "reason": reason}
    ]
    for path in (f"/bots/{town.rival_bot}", f"/versions/{version}"):
        page = client.get(path)
        assert reason in text_of(page) and f'href="/matches/{last}/logs"' in page.text
    assert "quarantined on duel" in text_of(client.get("/me"))
    duel = {"bot_id": town.rival_bot, "opponent_id": town.bot}
    assert client.post("/api/v1/challenges", json=duel).status_code == 201

    client.post(f"/bots/{town.rival_bot}/ladders/table/leave")
    with site_of(town) as url:
        raurau("login", url, "--token", town.token(owner))
        status = " ".join(raurau("status").stdout.split())
    assert "table off this ladder" in status and f"raurau logs --match {last}" in status


def test_broken_everywhere_it_stops_until_a_lift_which_forgets_old_matches(either_arena):
    arena, ada = either_arena, either_arena.user("ada")
    version = arena.active_version(ada)
    elsewhere, dropped = queue_on(arena, "table", version), queue_on(arena, "duel", version)
    forfeit_thrice(arena, "duel", version)
    assert arena.get(Match, dropped) is None and arena.get(Match, elsewhere)
    forfeit_thrice(arena, "table", version)
    with arena.write() as session:
        add_ladder(session, "trio", Rules(players=3), Clock(), 50)
    assert held(arena, version) == ("quarantined", ["duel", "table", "trio"])
    assert chosen_on(arena, version) == set()

    assert lift(arena.client(ada), version, "duel").json["status"] == "active"
    assert chosen_on(arena, version) == {"duel"}
    for _ in range(3):
        assert held(arena, version) == ("active", ["table", "trio"])
        finish(arena, queue_on(arena, "duel", version), forfeits=100)
    assert held(arena, version) == ("quarantined", ["duel", "table", "trio"])


def test_a_paused_ladder_keeps_a_version_active(town):
    with town.write() as session:
        pause_ladder(session, ladder_named(session, "duel"), True)
    forfeit_thrice(town, "table", town.active)
    assert held(town, town.active) == ("active", ["table"])
    assert chosen_on(town, town.active) == set()


def test_a_lift_keeps_to_the_quota_and_displaces_no_newer_version(town):
    for ladder in ("duel", "table"):
        forfeit_thrice(town, ladder, town.rival)
    with town.write() as session:
        the_arena(session).active_bots = 1
    second = town.get(Version, town.active_version(town.other, "second"))
    admin = town.client(town.admin)
    assert "You can have 1 active" in lift(admin, town.rival, "duel").json["message"]
    assert held(town, town.rival) == ("quarantined", ["duel", "table"])

    town.client(town.other).post(f"/bots/{second.bot_id}/retire")
    newer = town.active_version(town.other, "magpie")
    lift(admin, town.rival, "duel")
    assert (held(town, town.rival), held(town, newer)) == (("retired", ["table"]), ("active", []))
    assert "quarantine of other/magpie v1 on duel" in text_of(admin.get("/admin/record"))


def test_a_version_that_a_release_quarantined_is_so_on_every_ladder(either_arena, tmp_path):
    arena, old = either_arena, tmp_path / "old.sqlite3"
    old.write_bytes((Path(__file__).parent / "released/format-1/arena.sqlite3").read_bytes())
    with closing(sqlite3.connect(old)) as database, database:
        change = "UPDATE versions SET status = 'quarantined', message = ? WHERE size RETURNING id"
        [(version,)] = database.execute(change, ["Its log of match 1 shows why."]).fetchall()
    restore_backup(arena.settings, old)
    assert held(arena, version) == ("quarantined", ["duel", "table"])
    answer = lift(arena.client(arena.get(Version, version).bot.owner), version, "duel").json
    [left] = answer["quarantines"]
    assert (answer["status"], left["ladder"], left["match_id"]) == ("active", "table", 1)
    assert left["reason"].endswith("on duel.")


def test_a_bot_leaves_a_ladder_with_its_later_versions_and_joins_again(town):
    owner, path = town.client(town.owner), f"/api/v1/bots/{town.bot}/ladders/duel"
    running = queue_on(town, "duel", town.active, running=True)
    dropped, kept = (queue_on(town, ladder, town.active) for ladder in ("duel", "table"))
    for _ in range(2):
        assert owner.post(f"{path}/leave").json["ladders_left"] == ["duel"]
    assert town.get(Match, dropped) is None and town.get(Match, kept)
    finish(town, running)
    assert town.active not in listed(town)
    newer = town.active_version(town.owner, "sparrow")
    assert chosen_on(town, newer) == {"table"}

    owner.post(f"/versions/{town.active}/activate")
    assert owner.post(f"{path}/join").json["ladders_left"] == []
    town.run_duty(town.scheduler.fit)
    assert town.active in listed(town) and "duel" in chosen_on(town, town.active)


def test_the_upload_page_shows_each_ladders_clock(town):
    with town.write() as session:
        add_ladder(session, "blitz", Rules(), Clock(0.01, 0.001, 5), 10)
    words = text_of(town.client(town.owner).get("/upload"))
    assert "blitz 10 ms a game and 1 ms a decision" in words and "table" in words
