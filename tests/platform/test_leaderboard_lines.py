"""A bot's line on the leaderboard, through forfeits, new versions, seasons and an upgrade."""

import shutil
import sqlite3
from contextlib import closing
from datetime import timedelta
from pathlib import Path
from random import Random

import pytest

from raurau_platform.accounts.models import User
from raurau_platform.bots.models import Version
from raurau_platform.ladders.fitting import is_stale
from raurau_platform.ladders.manage import all_ladders, ladder_named
from raurau_platform.ladders.queueing import fill_ladders
from raurau_platform.ladders.seasons import end_season
from raurau_platform.ladders.totals import read_totals
from raurau_platform.matches.models import Match
from raurau_platform.queue.jobs import due_jobs
from raurau_platform.queue.models import Slot
from raurau_platform.services.backup import restore_backup
from raurau_platform.services.setup import open_arena
from raurau_platform.stats.pairs import PairTotal
from raurau_platform.storage.columns import now
from raurau_platform.workbench.fetching import filters_from_url
from support.made_up import bot_source
from support.results import forfeit_thrice
from support.site import file_field, text_of

pytestmark = pytest.mark.usefixtures("made_up")

RELEASED = Path(__file__).with_name("released")


def board(arena, query=""):
    """The duel ladder's lines by "name vN", once the fit has nothing left to do."""
    arena.run_duty(arena.scheduler.fit)
    with arena.read() as session:
        assert not any(is_stale(session, each, arena.settings) for each in all_ladders(session))
    entries = arena.client().get(f"/api/v1/ladders/duel/leaderboard?{query}").json["entries"]
    return {f"{entry['bot']} v{entry['version']}": entry for entry in entries}


def bot_of(arena, version):
    return arena.get(Version, version).bot_id


def end_the_season(arena):
    with arena.write() as session:
        end_season(session, "duel", 1, arena.settings)


def test_a_crashing_bot_pays_alone_and_its_forfeits_are_shown(either_arena):
    arena, ada = either_arena, either_arena.user("ada")
    arena.play("house:random", "house:greedy", deals=5)
    before = board(arena)["house:random v1"]
    broken = arena.active_version(ada, "broken", bot_source(forfeits=1))
    new = arena.active_version(arena.user("bob"), "new")
    arena.queue(broken, new, deals=5)
    arena.play(broken, "house:random", deals=5)

    lines = board(arena)
    assert list(lines) == ["house:greedy v1", "house:random v1", "broken v1"]
    assert all(lines["house:random v1"][end] == before[end] for end in ("elo", "low", "high"))
    assert [line["forfeit_rate"] for line in lines.values()] == [0, 0, 1]
    client = arena.client()
    assert client.get(f"/api/v1/versions/{new}").json["ratings"] == []
    assert "placing forfeits 100%" in text_of(client.get("/ladders/duel"))
    assert "Forfeited100%" in text_of(client.get(f"/bots/{bot_of(arena, broken)}"))
    assert "forfeited 10, not rated" in text_of(client.get(f"/bots/{bot_of(arena, new)}"))


def test_a_new_arenas_first_result_reads_sensibly(arena):
    arena.play("house:master", "house:random", deals=10)
    assert "The lead is real" in text_of(arena.client().get("/ladders/duel"))
    assert "±1" not in text_of(arena.client().get("/"))


def test_an_uploads_first_matches_pass_those_that_wait(either_arena):
    arena = either_arena
    with arena.write() as session:
        common = {"lane": "match", "description": "", "problem": "", "busy": False}
        for name in "ab":
            until = now() + timedelta(hours=1)
            session.add(Slot(name=name, sandbox="jail", alive_until=until, **common))
    arena.run_duty(lambda session: fill_ladders(session, Random(1)))
    new = arena.active_version(arena.user("ada"))
    for _ in range(2):
        arena.run_duty(lambda session: fill_ladders(session, Random(1)))
    with arena.read() as session:
        queue = [session.get(Match, job.match_id) for job in session.scalars(due_jobs("match"))]
        assert [match.participants[0].version_id == new for match in queue] == [1, 1, 0, 0]
        assert {match.ladder.name for match in queue[:2]} == {"duel", "table"}
        assert all("house:greedy" in [p.version.label for p in m.participants] for m in queue)


def test_a_bot_keeps_its_line_until_its_new_version_is_rated(either_arena):
    arena, ada = either_arena, either_arena.user("ada")
    first = arena.active_version(ada, "shark")
    arena.play(first, "house:greedy")
    second = arena.active_version(ada, "shark")
    assert "shark v1" in board(arena)
    assert "version 1 keeps the bot's line" in text_of(
        arena.client().get(f"/bots/{bot_of(arena, first)}")
    )
    arena.play(second, "house:greedy")
    assert board(arena).keys() == {"shark v2", "house:greedy v1"}

    arena.client(ada).post(f"/api/v1/versions/{first}/activate")
    arena.active_version(ada, "shark")
    assert board(arena).keys() == {"shark v1", "house:greedy v1"}
    end_the_season(arena)
    assert board(arena, "season=1").keys() == {"shark v1", "house:greedy v1"}


def test_no_line_is_kept_for_a_retired_bot_or_a_quarantined_version(arena):
    ada = arena.user("ada")
    arena.play(arena.active_version(ada, "shark"), "house:greedy")
    forfeit_thrice(arena, "duel", arena.active_version(ada, "shark"))
    arena.active_version(ada, "shark")
    arena.play(gone := arena.active_version(ada, "gone"), "house:greedy")
    arena.active_version(ada, "gone")
    arena.client(ada).post(f"/api/v1/bots/{bot_of(arena, gone)}/retire")
    assert list(board(arena)) == ["house:greedy v1"]


def test_a_retired_bot_shows_the_version_that_it_went_back_to(town):
    client = town.client(town.owner)
    town.active_version(town.owner, "sparrow")
    client.post(f"/versions/{town.retired}/activate")
    client.post(f"/bots/{town.bot}/retire")
    elo = client.get(f"/api/v1/versions/{town.retired}").json["ratings"][0]["elo"]
    page, mine = text_of(client.get(f"/bots/{town.bot}")), text_of(client.get("/me"))
    assert "version 1" in page and "v1 retired" in mine
    assert f"{elo:.0f}" in page and f"{elo:.0f}" in mine


def test_lists_and_the_leaderboard_find_bots_alike(either_arena):
    arena, client = either_arena, either_arena.client()
    version = arena.active_version(arena.user("Ada"), "2048")
    own, house = arena.queue(version, "house:greedy"), arena.play("house:master", "house:greedy")
    cases = dict.fromkeys(("2048", "ada/2048", "ADA", "204", bot_of(arena, version)), ("2048", own))
    cases |= dict.fromkeys(("master", "house:master", " Mast "), ("house:master", house))
    for text, (name, match) in cases.items():
        assert list(board(arena, f"search={text}")) == [
            f"{name} v{2 if name == 'house:master' else 1}"
        ]
        assert [m["id"] for m in client.get(f"/api/v1/matches?bot={text}").json["matches"]] == [
            match
        ]
        assert f">#{match}<" in client.get(f"/matches?opponent={text}").text
    assert "Matches of house:master" in text_of(client.get("/matches?bot=master"))
    assert filters_from_url("http://arena/bots/2048") == {"bot_id": "2048"}


def test_an_upload_form_from_before_a_rename_adds_the_version_that_it_promised(town):
    client = town.client(town.owner)
    assert f'name="name-of-{town.bot}" value="sparrow"' in client.get("/upload").text
    client.post(f"/bots/{town.bot}/rename", data={"name": "hawk"})
    form = {"name": "Sparrow", "file": file_field(), f"name-of-{town.bot}": "sparrow"}
    assert "hawk, version 4" in text_of(client.post("/upload", data=form, follow_redirects=True))


def test_the_challenge_list_is_whole_in_a_new_season(town):
    end_the_season(town)
    offered = text_of(town.client(town.owner).get(f"/bots/{town.bot}")).partition("Challenge")[2]
    assert all(name in offered for name in ("magpie (other)", "house:master", "house:random"))


def test_no_button_is_offered_that_must_fail(town):
    admin, owner = town.client(town.admin), town.client(town.owner)
    admin.post(f"/admin/bots/{town.bot}/suspension", data={"suspended": "y"})
    for path in "/me", f"/bots/{town.bot}", f"/versions/{town.active}":
        assert "Upload a new version" not in text_of(owner.get(path))
    assert "Suspend the bot" in text_of(admin.get(f"/bots/{town.rival_bot}"))
    with town.write() as session:
        session.get(User, town.other.id).deleted = True
    assert "Suspend the bot" not in text_of(admin.get(f"/bots/{town.rival_bot}"))
    refused = admin.post(f"/admin/bots/{town.rival_bot}/suspension", data={"suspended": "y"})
    assert refused.status_code == 409


def upgraded(arena, tmp_path, script):
    """The second release's sample, after this SQL. Version 8 forfeited all its games on table."""
    old = shutil.copyfile(RELEASED / "format-2" / "arena.sqlite3", tmp_path / "old.sqlite3")
    with closing(sqlite3.connect(old)) as stored:
        stored.executescript(script)
    restore_backup(arena.settings, old)
    open_arena(arena.settings).close()
    return arena.client()


def test_an_upgrade_leaves_an_ended_season_as_it_read(either_arena, tmp_path):
    client = upgraded(either_arena, tmp_path, "UPDATE standings SET worst_rank = 1 WHERE rank = 1")
    lines = client.get("/api/v1/ladders/table/leaderboard?season=1").json["entries"]
    assert [(round(line["elo"]), line["leads"], line["placed"]) for line in lines] == [
        (1622, True, True),
        (1563, False, True),
        (1500, False, True),
        (1180, False, True),
    ]


def test_an_upgrade_fits_an_open_season_anew_though_its_replays_are_gone(either_arena, tmp_path):
    reopen = """
        DELETE FROM recordings; DELETE FROM quarantines; DELETE FROM ladders WHERE id = 3;
        UPDATE ladders SET name = 'table', ended_at = NULL WHERE id = 2;
    """
    client = upgraded(either_arena, tmp_path, reopen)
    lines = client.get("/api/v1/ladders/table/leaderboard").json["entries"]
    assert (lines[-1]["version_id"], lines[-1]["forfeit_rate"]) == (8, 1)
    with either_arena.read() as session:
        totals = read_totals(session, ladder_named(session, "table"))
    assert (totals[1, 8], totals[1, 2].games) == (PairTotal(0, 0, 0, 0, 12), 16)


def test_an_upgrade_knows_which_version_a_retired_bot_went_back_to(either_arena, tmp_path):
    went_back = """
        UPDATE versions SET status = 'retired', stopped_by = 'owner',
            message = 'Retired by its owner.' WHERE id = 6;
        UPDATE versions SET bot_id = 6, number = 2, status = 'retired', passed_check = 1,
            message = 'Replaced by version 1.' WHERE id = 9;
    """
    upgraded(either_arena, tmp_path, went_back)
    with either_arena.read() as session:
        assert session.get(Version, 9).bot.current_version.id == 6
