"""Reviews on the site, and from an arena's addresses."""

import json
import re
from urllib.parse import unquote

from raurau_platform.bots.models import Version
from raurau_platform.matches.recordings import prune_recordings
from raurau_platform.practice.models import PracticeGame
from raurau_platform.practice.table import PracticeTable
from raurau_sandbox import HOUSE_BOTS
from support.arena import LocalArena, site_of
from support.commands import raurau, refusal


def test_an_arena_gains_the_master_at_its_next_start(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        unavailable = HOUSE_BOTS["house:master"]._replace(why_unavailable=lambda: "No wasmtime.")
        patch.setitem(HOUSE_BOTS, "house:master", unavailable)
        before = LocalArena(tmp_path)
    assert before.client().get("/api/v1/bots/5").status_code == 404
    before.database.close()
    arena = LocalArena(tmp_path)
    arena.play("house:master", "house:greedy", deals=1)
    assert "house:master" in arena.client().get("/ladders/duel").text
    arena.database.close()


def test_a_games_review_is_worked_out_once_and_goes_with_its_replay(arena, monkeypatch):
    path = f"/matches/{arena.play('house:random', 'house:master', deals=1)}/games/1/review"
    seats = arena.client().get(path).json["seats"]
    random, master = sorted(seats, key=lambda seat: -seat["lost"])
    assert master["chances"][-1][1] == 100 and random["lost"] > 10
    monkeypatch.setattr("raurau_platform.review.chart.game_review", None)
    assert arena.client().get(path).json["seats"] == seats
    with arena.write() as session:
        prune_recordings(session, 0)
    assert arena.client().get(path).status_code == 410


def test_the_owner_and_the_command_get_the_same_findings(arena, desk):
    ada = arena.user("ada")
    version = arena.active_version(ada)
    client, page = arena.client(ada), f"/bots/{arena.get(Version, version).bot_id}"
    assert "no games to review" in client.get(f"{page}/review").text
    match_id = arena.play(version, "house:careful")
    assert f"{page}/review" in client.get(page).text
    assert f"{page}/review" not in arena.client().get(page).text

    html = client.get(f"{page}/review").text
    with site_of(arena) as site:
        (bot,) = json.loads(raurau("review", site + page, "--json").stdout)["bots"]
        assert "ada/bot v1 loses" in raurau("review", f"{site}/matches/{match_id}/games/2").stdout
        assert "no finished games" in refusal("review", f"{site}{page}?ladder=table")
    assert re.findall(r"<summary>\s*<b>(.*?)</b>", html) == [
        each["words"] for each in bot["findings"]
    ]
    assert f'href="{bot["findings"][0]["examples"][0]["viewer"].removeprefix(site)}"' in html
    compile(unquote(re.search('charset=utf-8,(.*?)"', html)[1]), "test_review.py", "exec")


def test_a_visitor_gets_a_review_only_after_the_game(arena):
    client = arena.client()
    path = client.post("/play", data={"level": "master", "opponents": 1}).location
    parts = [f"{path}/review{part}" for part in ("", "/frames", "/chart")]
    assert [client.get(part).status_code for part in parts] == [409] * 3

    with arena.write() as session:
        game = session.get(PracticeGame, path.rpartition("/")[2])
        table = PracticeTable(game.position, game.seed, game.seat, game.level, game.moves)
        while not table.game.is_over:
            table.play(table.view.legal_moves[0], call=False)
        game.moves, game.is_over = table.moves, True
    _, frames, chart = (client.get(part).json for part in parts)
    assert frames["names"] == ["Player", "Master"] and len(frames["frames"]) == len(table.moves) + 1
    assert chart["seats"][0]["chances"][-1][0] == len(table.moves)
    assert [arena.client().get(part).status_code for part in parts] == [200] * 3
