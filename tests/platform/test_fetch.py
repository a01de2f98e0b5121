"""Match lists by opponent and version, and `raurau fetch`, which reads them."""

import json
import re
from functools import partial

import pytest
from sqlalchemy import delete

from raurau import Replay
from raurau_platform.bots.models import Version
from raurau_platform.matches.models import Recording
from raurau_platform.matches.queries import list_matches
from support.arena import site_of
from support.commands import raurau, refusal
from support.results import finish


def ids_of(client, **query):
    return [m["id"] for m in client.get("/api/v1/matches", query_string=query).json["matches"]]


def test_lists_filter_by_opponent_and_version(either_arena):
    arena = either_arena
    ada, bob, client = arena.user("ada"), arena.user("bob"), arena.client()
    old = arena.active_version(ada, "Shark")
    first = arena.queue(old, "house:greedy")
    finish(arena, first)
    new, rival = arena.active_version(ada, "Shark"), arena.active_version(bob, "shark")
    shark = arena.get(Version, new).bot_id
    pairs = (new, "house:greedy"), (rival, new), ("house:greedy", "house:greedy")
    second, third, twins = (arena.queue(*pair) for pair in pairs)

    assert ids_of(client, bot_id=shark, opponent="house:greedy") == [second, first]
    assert ids_of(client, bot="Ada/shark", opponent="house:greedy", version=1) == [first]
    assert ids_of(client, bot_id=shark, version=2) == [third, second]
    assert ids_of(client, bot_id=shark, version=3) == []
    assert ids_of(client, opponent_id=arena.get(Version, rival).bot_id) == [third]
    assert ids_of(client, bot="house:greedy", opponent="house/house:greedy") == [twins]
    assert "ada/Shark, bob/shark" in client.get("/api/v1/matches?bot=shark").json["message"]
    assert client.get("/api/v1/matches?bot=a%00b").status_code in (400, 404)
    assert client.get("/api/v1/matches?version=1").status_code == 400
    assert client.get("/api/v1/matches?opponent=nobody").status_code == 404

    page = client.get(f"/matches?bot={shark}&version=2&opponent=house:greedy").text
    assert set(re.findall(r'href="/matches/(\d+)"', page)) == {str(second)}
    assert "no bot called &#39;&lt;b&gt;&#39;" in client.get("/matches?opponent=<b>").text
    assert client.get(f"/matches?bot={shark}&version={10**30}").status_code == 200


@pytest.mark.slow
def test_fetch_follows_the_cursor_and_goes_on_where_it_stopped(arena, desk, monkeypatch):
    monkeypatch.setattr(
        "raurau_platform.web.api.matches.list_matches", partial(list_matches, size=1)
    )
    rivals = "house:careful", "house:greedy", "house:careful", "house:careful"
    played = [arena.play("house:greedy", rival, deals=1) for rival in rivals]
    with arena.write() as session:
        session.execute(delete(Recording).filter_by(match_id=played[2]))
    assert "No arena is set" in refusal("fetch")
    with site_of(arena) as url:
        command = ("fetch", url, "--bot", "house:greedy", "--opponent", "house:careful")
        assert "Fetched 1 replay into replays" in raurau(*command, "--limit", 1).stdout
        counts = json.loads(raurau(*command, "--ladder", "duel", "--json").stdout)
        assert (counts["fetched"], counts["present"], counts["pruned"]) == (1, 1, 0)
        assert "no bot called 'nobody'" in refusal("fetch", url, "--bot", "nobody")
        assert "no replay of such a match" in raurau(*command, "--version", 9).stdout
        listed = f"{url}/matches?bot=house:careful&opponent=house:greedy&page=2"
        assert "2 were there already" in raurau("fetch", listed).stdout
        assert "no bot 999" in refusal("fetch", f"{url}/bots/999")
    files = sorted((desk / "replays").iterdir())
    assert [int(file.stem.rpartition("-")[2]) for file in files] == [played[0], played[3]]
    assert [len(Replay.load(file).games) for file in files] == [2, 2]


@pytest.mark.slow
def test_a_bots_page_is_reviewed_for_one_version_and_without_pruned_matches(arena, desk):
    ada, played = arena.user("ada"), []
    for matches in (1, 3):
        version = arena.active_version(ada, "Shark")
        played += [arena.play(version, "house:greedy", deals=1) for _ in range(matches)]
    with arena.write() as session:
        session.execute(delete(Recording).filter_by(match_id=played[2]))
    with site_of(arena) as url:
        page = f"{url}/bots/{arena.get(Version, version).bot_id}"
        for query, expected in (("", ("ada/Shark v2", 4)), ("?version=1", ("ada/Shark v1", 2))):
            (bot,) = json.loads(raurau("review", page + query, "--json").stdout)["bots"]
            assert (bot["name"], bot["games"]) == expected
