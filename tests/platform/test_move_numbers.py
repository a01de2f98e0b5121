"""A move has one number, counted from 1, wherever it is shown or taken."""

import json
import re
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest

from raurau import Game, Replay, play
from raurau.house import CarefulBot, GreedyBot
from raurau_platform.review.chart import game_review
from raurau_platform.viewer.anchors import Anchor, parse_anchor
from raurau_platform.viewer.frames import game_frames
from support.commands import raurau, write_bot
from support.runs import play_run

pytestmark = pytest.mark.usefixtures("desk")

# It prints and notes each turn, and crashes at its third turn.
THIRD_TURN_CRASHES = (
    'print("turn", view.turns)',
    'self.note(f"turn {view.turns}")',
    "1 / (view.turns < 4)",
)


def forfeit_of(replay):
    """The number of the move at which the first game was forfeited: one more than were made."""
    assert replay.games[0].forfeits
    return len(replay.games[0].moves) + 1


def test_the_commands_agree_on_a_forfeit_and_its_prints(desk, monkeypatch):
    monkeypatch.setenv("PYTHONHASHSEED", "0")
    bot = write_bot(desk / "frail.py", *THIRD_TURN_CRASHES)
    options = ("--games", 1, "--seed", 1, "--replay", "m.json", "--log")
    said = raurau("play", bot, "house:greedy", *options).output
    replay = Replay.load("m.json")
    move = forfeit_of(replay)
    assert f"forfeited game 1 at move {move}:" in said
    assert f"game 1, move {move}] turn 4" in said
    assert re.search(rf"^ *{move}  frail forfeits", raurau("replay", "m.json").stdout, re.M)
    assert f"Game 1, move {move}" in raurau("debug", bot, "m.json", code=1).output
    position = json.loads(raurau("replay", "m.json", "--position", move).stdout)
    assert Game.from_position(position).view(0).turns == 4
    frames = game_frames(replay, replay.games[0])["frames"]
    assert [number for number, frame in enumerate(frames) if "forfeits" in frame] == [move]
    assert f"Move {move} of {move}. player 0 forfeits" in replay.games[0]._repr_html_()


def test_the_site_and_its_api_agree_on_a_forfeit(arena, desk):
    ada, source = arena.user("ada"), (desk / write_bot(desk / "b.py", *THIRD_TURN_CRASHES))
    version = arena.active_version(ada, source=source.read_text())
    match, client = f"/matches/{arena.play(version, 'house:greedy', deals=1)}", arena.client(ada)
    move = forfeit_of(Replay.loads(client.get(f"/api/v1{match}/replay").data))
    link = f'href="{match}/games/1#move-{move}-before"'
    assert f"{link}>Game 1, move {move}<" in client.get(match).text
    assert link in client.get(f"{match}/logs").text
    assert re.search(rf'id="move-{move}-before">.*forfeits', client.get(f"{match}/games/1").text)

    frames = client.get(f"{match}/games/1/frames").json["frames"]
    remarks = client.get(f"/api/v1{match}/logs").json["logs"][0]["remarks"]
    printed = {r["move_number"]: r["log"] for r in remarks if r["game"] == 1 and r["log"]}
    assert max(printed) == move == len(frames) - 1
    assert {number: frames[number]["remarks"][0]["log"] for number in printed} == printed

    run = play_run(arena, client, {"bot.py": source.read_text()}, games=2)
    frames = client.get(f"/write/runs/{run['id']}/games/{run['fault']['game']}").json["frames"]
    assert "forfeits" in frames[run["fault"]["move"]]


def test_a_reviews_links_name_the_game_and_the_move():
    replay = play([CarefulBot(), GreedyBot()], games=10, seed=1)
    replay.save("games.json")
    (bot,) = json.loads(raurau("review", "games.json", "--player", 2, "--json").stdout)["bots"]
    examples = [example for finding in bot["findings"] for example in finding["examples"]]
    assert examples
    for example in examples:
        game, move = example["game"], example["move"]
        assert replay.games[game - 1].moves[move - 1] == example["recorded"]
        shortcut = Path(url2pathname(urlsplit(example["viewer"]).path))
        assert re.fullmatch(rf"review-game-{game}-move-{move}(-advice-\d)?", shortcut.stem)
        anchor = f"game-{game}-advice-{example['advised'].replace(' ', '_')}-move-{move}-before"
        assert f"review.html#{anchor}" in shortcut.read_text("utf-8")


def test_a_mark_on_the_chart_has_the_number_of_its_own_seats_move():
    replay = play([CarefulBot(), GreedyBot()], games=1, seed=1)
    frames = game_frames(replay, replay.games[0])["frames"]
    seats = game_review(replay.games[0])["seats"]
    marks = [(s, mark) for s, seat in enumerate(seats) for mark in seat["marks"] + seat["lesser"]]
    assert marks
    for seat, mark in marks:
        frame = frames[mark["move"]]
        assert frame["seat"] == seat
        cards = re.findall(r"\w+[♣♦♥♠]", mark.get("played", ""))[:1]
        assert all(card in frame["text"] for card in cards)


@pytest.mark.parametrize("anchor", [Anchor(0), Anchor(22, True), Anchor(7, seat=0)])
def test_an_anchor_is_read_as_it_was_written(anchor):
    assert parse_anchor(str(anchor)) == anchor
