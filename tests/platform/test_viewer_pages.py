"""A game's page and frames on the site."""

import pytest

from raurau_platform.matches.recordings import prune_recordings
from support.arena import CRASHING_BOT


def test_the_log_is_in_the_page_and_links_to_the_rotated_deal(arena):
    match_id = arena.play("house:careful", "house:greedy")
    client = arena.client()
    page = client.get(f"/matches/{match_id}/games/4").text
    game = client.get(f"/matches/{match_id}/games/4/frames").json
    assert game["names"] == ["house:greedy", "house:careful"]
    for number, frame in enumerate(game["frames"]):
        assert f'<li id="move-{number}"><span id="move-{number}-before">{frame["text"]}' in page
    assert game["result"] in page
    assert f'href="/matches/{match_id}/games/3">Same deal, seats rotated' in page


@pytest.mark.parametrize("part", ["", "/frames"])
def test_only_the_owner_sees_a_bots_log(arena, part):
    ada, bob = arena.user("ada"), arena.user("bob")
    match_id = arena.play(arena.active_version(ada, source=CRASHING_BOT), "house:greedy", deals=1)
    for reader in (ada, bob, None):
        text = arena.client(reader).get(f"/matches/{match_id}/games/1{part}").text
        assert "forfeits: crashed" in text
        assert ("my secret plan" in text) == ("ZeroDivisionError" in text) == (reader is ada)


def test_a_game_that_cannot_be_shown_says_why(arena):
    played = arena.play("house:careful", "house:greedy")
    queued = arena.queue("house:careful", "house:greedy")

    def assert_refused(path, status, words):
        answer = arena.client().get(path)
        assert answer.status_code == status
        assert words in answer.text

    assert_refused(f"/matches/{played}/games/0", 404, "the games 1 to 4")
    assert_refused(f"/matches/{played}/games/5/frames", 404, "the games 1 to 4")
    assert_refused("/matches/99/games/1", 404, "no match 99")
    assert_refused(f"/matches/{queued}/games/1", 409, "queued")
    with arena.write() as session:
        prune_recordings(session, 0)
    assert_refused(f"/matches/{played}/games/1", 410, "pruned")
    assert f'href="/matches/{played}"' in arena.client().get(f"/matches/{played}/games/1").text
