"""A large replay is read game by game, and shows what a small one would."""

import json
from dataclasses import replace

import pytest

from raurau import Replay, play
from raurau_platform.workbench import large_replays
from support.commands import raurau, refusal

REPLAY = play(["greedy", "careful"], 6, seed=1)
REPLAY = replace(
    REPLAY,
    players=(replace(REPLAY.players[0], name='é "games":[{'), REPLAY.players[1]),
    games=(replace(REPLAY.games[0], notes={0: '日本"}],'}), *REPLAY.games[1:]),
)
DATA = json.loads(REPLAY.dumps())


@pytest.fixture(autouse=True)
def all_files_are_large(monkeypatch):
    monkeypatch.setattr(large_replays, "LARGE", 1)
    monkeypatch.setattr(large_replays, "_CHUNK", 7)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("style", [{}, {"indent": 2, "sort_keys": True, "ensure_ascii": False}])
def test_it_holds_the_same_games_however_it_was_saved(desk, style, encoding):
    (desk / "r.json").write_text(json.dumps(DATA, **style), encoding, newline="\r\n")
    replay = large_replays.load_lazily("r.json")
    assert isinstance(replay.games, tuple) == (encoding == "utf-16")
    assert replace(replay, games=tuple(replay.games)) == Replay.load("r.json") == REPLAY


def test_the_command_reads_only_what_it_shows_and_names_a_damaged_game(desk):
    games = [*DATA["games"][:4], {"deal": 1}, DATA["games"][5]]
    (desk / "r.json").write_text(json.dumps(DATA | {"games": games}))
    assert raurau("replay", "r.json", "--game", 6).stdout.startswith("Game 6 of 6")
    assert "game 5: " in refusal("replay", "r.json", "--game", 5)
    (desk / "r.json").write_text(REPLAY.dumps()[:-20])
    assert "cut off in game 6" in refusal("replay", "r.json")
