"""Ending a ladder's season."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

from click.testing import CliRunner
from sqlalchemy import func, select

from raurau_platform.bots.models import Version
from raurau_platform.cli import main
from raurau_platform.core.settings import Settings
from raurau_platform.ladders.fitting import refit
from raurau_platform.ladders.leaderboard import duel_rating, leaderboard
from raurau_platform.ladders.manage import ladder_named
from raurau_platform.ladders.seasons import end_season, season_named, seasons_of
from raurau_platform.matches.models import Match
from raurau_platform.services.backup import back_up, restore_backup
from support.arena import LocalArena
from support.results import finish, forfeit_thrice, queue_on
from support.site import text_of

END = "/api/v1/ladders/duel/seasons/1/end"


def standings(arena, season=None):
    with arena.read() as session:
        entries = leaderboard(session, season_named(session, "duel", season)).items
        return {e.version_id: (e.games, e.rank, e.elo, e.low, e.resting) for e in entries}


def end(arena, number=1):
    with arena.write() as session:
        end_season(session, "duel", number, arena.settings)


def test_final_standings_hold_every_result_and_never_change(either_arena, tmp_path):
    arena, ada = either_arena, either_arena.user("ada")
    version = arena.active_version(ada)
    finish(arena, queue_on(arena, "duel", version))
    running = queue_on(arena, "duel", version, running=True)
    dropped, kept = (queue_on(arena, ladder, version) for ladder in ("duel", "table"))
    with arena.read() as scheduler:
        ending = ladder_named(scheduler, "duel")
        end(arena)
        final = standings(arena, 1)
        refit(scheduler, ending, replace(arena.settings, rest_games=1))
    assert final[version][:2] == (100, 1) and standings(arena) == {}
    assert arena.get(Match, dropped) is None and arena.get(Match, kept)

    finish(arena, running)
    arena.run_duty(arena.scheduler.fit)
    assert standings(arena)[version][0] == 100
    forfeit_thrice(arena, "duel", version)
    arena.active_version(ada)
    end(arena, 2)
    back_up(arena.settings, tmp_path / "backup")
    restore_backup(Settings(data=tmp_path / "copy"), tmp_path / "backup")
    refitted = CliRunner().invoke(main, ["admin", "refit", "--data", str(tmp_path / "copy")])
    assert refitted.exit_code == 0
    copy = LocalArena(tmp_path / "copy")
    with closing(copy.database):
        assert standings(arena, 1) == standings(copy, 1) == final


def test_results_that_race_with_the_end_count_in_exactly_one_season(either_arena):
    arena = either_arena
    version = arena.active_version(arena.user("ada"))
    matches = [queue_on(arena, "duel", version, running=True) for _ in range(8)]
    with ThreadPoolExecutor(4) as pool:
        list(
            pool.map(
                lambda id: finish(arena, id) if id else end(arena), [*matches[:4], 0, *matches[4:]]
            )
        )
    arena.run_duty(arena.scheduler.fit)
    games = [standings(arena, number).get(version, [0])[0] for number in (1, 2)]
    with arena.read() as session:
        count = select(func.count(Match.id))
        played = [
            session.scalar(count.filter_by(ladder_id=s.id)) for s in seasons_of(session, "duel")
        ]
    assert games == [100 * n for n in played] and sum(games) == 800


def test_the_open_season_keeps_the_ladders_name_addresses_and_uses(town):
    admin, owner, anyone = town.client(town.admin), town.client(town.owner), town.client()
    before = anyone.get("/api/v1/ladders").json["ladders"]
    board = anyone.get("/api/v1/ladders/duel/leaderboard").json
    assert [s["ended_at"] is None for s in admin.post(END).json["seasons"]] == [False, True]
    assert "has ended already" in admin.post(END).json["message"]
    assert anyone.get("/api/v1/ladders").json["ladders"] == [{**before[0], "season": 2}, before[1]]
    assert anyone.get("/api/v1/ladders/duel/leaderboard?season=1").json == board
    assert "in season 2" in anyone.get("/api/v1/ladders/duel/leaderboard?season=3").json["message"]
    assert "These standings are final" in text_of(anyone.get("/ladders/duel?season=1"))
    assert "No results yet" in text_of(anyone.get("/ladders/duel"))
    assert "/ladders/duel?season=1" in anyone.get(f"/matches/{town.match}").text
    latest = anyone.get("/api/v1/matches?ladder=duel&season=1").json["matches"][0]
    assert (latest["id"], latest["ladder"], latest["season"]) == (town.match, "duel", 1)
    assert anyone.get(f"/api/v1/versions/{town.active}").json["ratings"] == []
    for path in ("/", "/me", "/upload", f"/bots/{town.bot}", "/matches?ladder=duel"):
        assert owner.get(path).status_code == 200

    with town.read() as session:
        seeded_by = duel_rating(session, session.get(Version, town.active))
    assert seeded_by == standings(town, 1)[town.active][2]
    new = town.upload(town.owner, "wren")
    town.work()
    assert town.get(Version, new).status == "active"
    duel = {"bot_id": town.bot, "opponent_id": town.rival_bot}
    assert owner.post("/api/v1/challenges", json=duel).status_code == 201


def test_quarantines_and_absences_outlast_the_season(town):
    forfeit_thrice(town, "duel", town.rival)
    town.client(town.owner).post(f"/bots/{town.bot}/ladders/duel/leave")
    end(town)
    assert "quarantined on duel" in text_of(town.client().get(f"/bots/{town.rival_bot}"))
    assert town.client().get(f"/api/v1/bots/{town.bot}").json["ladders_left"] == ["duel"]
