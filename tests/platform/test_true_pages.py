"""What pages say of the arena is so."""

import html
import re

import pytest
from sqlalchemy import update

from raurau_platform.ladders.manage import all_ladders, pause_ladder
from raurau_platform.ladders.models import Standing
from raurau_platform.matches.models import Match
from raurau_platform.worker.runner import Runner
from support.site import file_field, text_of

CHATTY_BOT = """
from raurau.house import GreedyBot

class Chatty(GreedyBot):
    def on_game_start(self, view):
        print("x" * 15_000)
"""


@pytest.fixture
def workers(town):
    checks, matches = Runner(town.settings, "check"), Runner(town.settings, "match")
    checks.name = "another process"
    with checks, matches:
        checks.run_one(), matches.run_one()
        yield


def pause(town, paused):
    with town.write() as session:
        for ladder in all_ladders(session):
            pause_ladder(session, ladder, paused)


def test_all_is_well_only_with_a_scheduler(town, workers):
    client = town.client()
    for running in (False, True):
        text = text_of(client.get("/status"))
        assert ("All is well" in text, "No scheduler" in text) == (running, not running)
        assert client.get("/api/v1/status").json["scheduler_running"] == running
        town.run_duty(town.scheduler.report_alive)


def test_a_version_says_what_its_next_rating_waits_for(town, workers):
    def page():
        return town.client().get(f"/versions/{town.active}")

    assert "No scheduler is running" in text_of(page())
    town.run_duty(town.scheduler.report_alive)
    assert "Playing its first matchIt will appear on the table" in text_of(page())
    pause(town, True)
    assert "The ladder table is paused" in text_of(page()) and 'class="busy"' not in page().text
    assert "data-live" in page().text


@pytest.mark.parametrize("of_a_bot", [False, True])
def test_the_next_page_of_matches_repeats_and_skips_nothing(town, of_a_bot):
    client, old = town.client(), [town.queue(town.active, town.rival) for _ in range(60)]
    site, api = (f"bot={town.bot}", f"bot_id={town.bot}") if of_a_bot else ("", "")
    page, listed = client.get(f"/matches?{site}"), client.get(f"/api/v1/matches?{api}").json
    for _ in range(3):
        town.queue(town.active, town.rival)
    expected = [*old[9::-1], town.match, town.match - 1]
    older = html.unescape(re.search(r'rel="next" href="(.+?)"', page.text)[1])
    assert re.findall(r"#(\d+)", text_of(client.get(f"/matches{older}"))) == [*map(str, expected)]
    rest = client.get(f"/api/v1/matches?{api}&cursor={listed['next_cursor']}").json
    assert [match["id"] for match in rest["matches"]] == expected
    assert (rest["has_next"], rest["next_cursor"]) == (False, None)
    assert client.get(f"/matches?cursor={10**30}").status_code == 200


def test_the_logs_page_marks_losses_and_counts_what_is_left_out(town):
    match_id = town.play(
        town.active_version(town.owner, "chatty", CHATTY_BOT), "house:greedy", deals=10
    )
    games = [game for deal in town.get(Match, match_id).places for game in deal]
    lost = [str(number) for number, places in enumerate(games, 1) if places[0] > 1]
    text = text_of(town.client(town.owner).get(f"/matches/{match_id}/logs"))
    assert (
        re.findall(r"Game (\d+) lost", text) == lost == re.findall(r"Game (\d+)", text)[: len(lost)]
    )
    assert "The output of 3 games is left out" in text


def test_code_is_shown_in_the_encoding_of_its_coding_line(town):
    source = "# coding: latin-1\n# Grüße\n".encode("latin-1") + file_field()[0].read()
    client = town.client(town.owner)
    page = client.post("/upload", data={"name": "new", "file": file_field(source)}).location
    town.work()
    assert "# Grüße" in text_of(client.get(page))


def test_seats_of_one_bot_are_told_apart_by_the_letters_of_the_match_page(town):
    seats = "house:careful", "house:greedy", "house:greedy", "house:random"
    match_id = town.play(*seats, ladder="table", deals=1)
    game = town.client().get(f"/matches/{match_id}/games/2/frames").json
    twins = {p: name for p, name in zip(game["players"], game["names"], strict=True) if "(" in name}
    assert len(twins) == 2
    assert twins == {player: f"house:greedy ({'ABCD'[player]})" for player in twins}


@pytest.mark.parametrize(
    ("could_be", "verdict"),
    [
        (((1, 1), (2, 2)), "The lead is real: luck does not explain it, though the bars overlap."),
        (((1, 2), (1, 2)), "The lead may be luck"),
    ],
)
def test_the_leaderboard_says_whether_the_lead_is_real(town, could_be, verdict):
    with town.write() as session:
        for rank, elo, (best, worst) in zip((1, 2), (1696, 1672), could_be, strict=True):
            figures = {"elo": elo, "low": elo - 20, "high": elo + 20, "placed": True}
            row = update(Standing).filter_by(rank=rank)
            session.execute(
                row.values(leads=worst == 1, best_rank=best, worst_rank=worst, **figures)
            )
    text = text_of(town.client().get("/ladders/duel"))
    assert f"by 24 Elo. {verdict}" in text and ("+24 real" in text) == ("real" in verdict)
