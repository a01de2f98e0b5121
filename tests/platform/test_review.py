"""The master's chart of a game, and `raurau review`. test_coach.py has the findings."""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest

from raurau import Move, Replay, Rules, play
from raurau.house import CarefulBot, GreedyBot
from raurau.record import Forfeit
from raurau_platform.practice.record import RecordFromPosition
from raurau_platform.review.chart import game_review
from raurau_platform.review.judgements import judge_game
from raurau_platform.workbench.reruns import find_player
from support.commands import raurau, refusal
from support.modules import module
from support.systems import needs_wasmtime

# Seat 0 goes out by playing the 9 and laying the run.
NEARLY_WON = {
    "rules": {"players": 2},
    "hands": [["9C", "5H", "6H", "7H"], ["2D"]],
    "discard": ["9D"],
    "stock": ["KS", "3C", "QS"],
}


def record_of(*moves, position=NEARLY_WON, places=(1, 2), **more):
    rules = Rules.from_dict(position["rules"])
    return RecordFromPosition(
        rules, 0, (0, 1), (), moves, places, position=position, seed=b"", **more
    )


@needs_wasmtime
def test_a_missed_win_is_a_mistake_with_the_whole_better_turn():
    verdict = judge_game(record_of("draw"))[0]
    assert verdict.before == 1 and verdict.mistake.loss > 0.2
    assert list(map(str, verdict.mistake.better)) == ["play 9C", "meld 5H 6H 7H"]
    assert sorted(map(str, verdict.mistake.good_moves)) == ["meld 5H 6H 7H", "play 9C"]
    for moves in (["play 9C", "meld 5H 6H 7H"], ["meld 5H 6H 7H", "play 9C"]):
        assert [v.mistake for v in judge_game(record_of(*moves))] == [None, None]


@needs_wasmtime
def test_hidden_cards_change_the_luck_and_never_the_verdict():
    position = NEARLY_WON | {"hands": [["4S", "5S"], ["2D", "8C", "QH"]]}
    lucky, unlucky = (
        judge_game(record_of("draw", position=position | cards))[0]
        for cards in (
            {"stock": ["KH", "6S"]},
            {"stock": ["6S", "KH"], "hands": [["4S", "5S"], ["JD", "JC", "7H"]]},
        )
    )
    assert lucky.before == unlucky.before and lucky.mistake == unlucky.mistake
    assert lucky.after == 1 and lucky.luck > 0 > unlucky.luck


@needs_wasmtime
def test_calls_and_catches_are_judged_and_a_stand_ins_moves_are_not():
    moves = ("play 9C", "meld 5H 6H 7H", "ignore")
    verdicts = judge_game(record_of(*moves, missed_calls=(1,)))
    better = [verdict.mistake and verdict.mistake.better for verdict in verdicts]
    assert better == [None, (), (Move.parse("catch"),)]
    marks = [seat["marks"] for seat in game_review(record_of(*moves, missed_calls=(1,)))["seats"]]
    assert [mark["words"] for (mark,) in marks] == [
        "forgets to call “Rau”",
        "lets a missed call go",
    ]
    forfeited = record_of("play 9C", "end", forfeits=(Forfeit(0, 1, "crash", "crashed"),))
    assert [verdict.number for verdict in judge_game(forfeited)] == [0]


@needs_wasmtime
def test_each_line_of_the_chart_runs_from_the_deal_to_the_seats_score():
    record = play([GreedyBot() for _ in range(3)], 1, seed=2).games[0]
    for seat, place in zip(game_review(record)["seats"], record.places, strict=True):
        moves = [move for move, _ in seat["chances"]]
        assert moves == sorted(moves) and moves[0] == 0
        assert seat["chances"][-1] == [len(record.moves), {1: 100, 2: 50, 3: 0}[place]]


@needs_wasmtime
@pytest.mark.parametrize("is_module", [False, True])
def test_the_command_reviews_a_bot_and_saves_tests_that_it_fails(is_module, desk, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    if is_module:
        (desk / "shark").mkdir()
        (desk / "shark/bot.wasm").write_bytes(module())
    else:
        raurau("new", "shark")
    said = raurau("review", "shark", "--games", 4, "--seed", 1, "--tests", "test_it.py")
    assert "shark loses" in said.stdout and "no gain shown" in said.stdout
    run = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "--tb=line", "test_it.py"], capture_output=True
    )
    count = (desk / "test_it.py").read_text("utf-8").count("def test_")
    assert f"\n{count} failed in" in run.stdout.decode() and b"assert " in run.stdout
    assert run.stdout.count(b": AssertionError: assert '") == count
    assert "is there already" in refusal("review", "shark", "--tests", "test_it.py")


@needs_wasmtime
def test_the_command_measures_a_bot_and_saves_the_games_that_it_names(desk):
    (desk / "mute.py").write_text(
        "from raurau.house import CarefulBot\n"
        "class Mute(CarefulBot):\n"
        "    def should_call(self, view, move): return view.turns > 60\n"
    )
    options = "--games", 24, "--seed", 1, "--against", "house:greedy", "--replay", "games.json"
    (bot,) = json.loads(raurau("review", "mute.py", *options, "--json").stdout)["bots"]
    first, *others = bot["findings"]
    assert first["kind"] == "forgets_to_call" and bot["is_measured"] and bot["games"] == 24
    for gain in (first["gain"], first["confirmed"]):
        assert max(0, gain["low"]) < gain["elo"] < gain["high"] and gain["games"] == 24
    assert first["gain"] != first["confirmed"] and not any(each["confirmed"] for each in others)
    games = Replay.load("games.json").games
    assert len(games) == 24
    for example in first["examples"]:
        assert example["move"] - 1 in games[example["game"] - 1].missed_calls
        assert example["replay"] == "games.json"


@pytest.mark.parametrize("wanted", ["ada/shark v3", "ada/shark", "shark v3", "Shark", "2"])
def test_a_player_is_found_by_any_form_of_its_name(wanted):
    replay = play([CarefulBot(), GreedyBot()], games=1, seed=1)
    names = "bob/sharky v1", "ada/shark v3"
    players = tuple(
        replace(each, name=name) for each, name in zip(replay.players, names, strict=True)
    )
    assert find_player(replace(replay, players=players), wanted, "") == 1


@needs_wasmtime
def test_the_command_reads_files_and_folders(desk):
    replay = play([CarefulBot(), GreedyBot()], games=2, seed=1)
    (desk / "games").mkdir()
    for name in ("a", "b"):
        replay.save(desk / f"games/{name}.json")
    bots = json.loads(raurau("review", "games", "--games", 3, "--json").stdout)["bots"]
    assert [(bot["name"], bot["games"]) for bot in bots] == [("CarefulBot", 3), ("GreedyBot", 3)]
    (bot,) = json.loads(raurau("review", "games/a.json", "--player", 2, "--json").stdout)["bots"]
    assert not bot["is_measured"] and not any(finding["gain"] for finding in bot["findings"])
    assert "These costs are estimates" in raurau("review", "games/a.json").stdout
    example = bot["findings"][0]["examples"][0]
    assert replay.games[example["game"] - 1].moves[example["move"] - 1] == example["recorded"]
    assert Path(url2pathname(urlsplit(example["viewer"]).path)).is_file()


@needs_wasmtime
def test_what_cannot_be_reviewed_says_why(desk, monkeypatch):
    replay = play([CarefulBot(), GreedyBot()], games=1, seed=1)
    replay.save("good.json")
    replace(replay, games=(replace(replay.games[0], moves=("pass",)),)).save("damaged.json")
    assert "damaged" in refusal("review", "damaged.json")
    assert "this is a bot" in refusal("review", "house:greedy", "--player", 1, code=2)
    assert "replays already" in refusal("review", "good.json", "--replay", "copy.json", code=2)
    assert "No player is called “bob”" in refusal("review", "good.json", "--player", "bob")
    assert "No such file" in refusal("review", "missing.json")
    monkeypatch.setitem(sys.modules, "wasmtime", None)
    monkeypatch.delitem(sys.modules, "raurau.runtime.wasm", raising=False)
    assert "needs the package wasmtime" in refusal("review", "good.json")
