"""`raurau replay` and `raurau debug` on files."""

import json
import os
import subprocess
from dataclasses import replace

import pytest

from raurau import Game, Replay, play
from raurau.house import CarefulBot, GreedyBot
from support.commands import raurau, raurau_process, refusal, write_bot
from support.processes import RAURAU
from support.systems import WINDOWS

pytestmark = pytest.mark.usefixtures("desk")

# It uses every source of chance, the order of a set, and what it remembers of earlier games.
FICKLE = (
    "import random",
    "self.seen = getattr(self, 'seen', 0) + 1",
    "moves = list({str(move) for move in view.legal_moves})",
    "pick = self.rng.randrange(9) + random.randrange(9) + self.seen + len(view.history)",
    "if pick % 3 == 0: return moves[pick // 3 % len(moves)]",
)


@pytest.fixture
def games(desk):
    replay = play([CarefulBot(), GreedyBot()], games=4, seed=1)
    replay.save("r.json")
    return replay


@pytest.fixture
def in_process(monkeypatch):
    monkeypatch.setenv("PYTHONHASHSEED", "0")


def test_a_game_is_told_move_by_move(games):
    lines = raurau("replay", "r.json", "--game", 2).stdout.splitlines()
    assert lines[0] == "Game 2 of 4: GreedyBot against CarefulBot"
    assert int(lines[-2].split()[0]) == len(games.games[1].moves)
    assert "Places: 1. " in lines[-1]
    lost = [str(n) for n, game in enumerate(games.games, 1) if game.player_places()[1] == 2]
    assert f"GreedyBot lost {', '.join(lost)}\n" in raurau("replay", "r.json").stdout


def test_a_position_can_go_into_a_test(games):
    position = json.loads(raurau("replay", "r.json", "--position", 5).stdout)
    move = CarefulBot().choose(Game.from_position(position).view(position["turn"]))
    steps = list(games.games[0].steps())
    assert position == steps[3].game.position()
    assert move in steps[3].game.legal_moves()


def test_text_in_a_replay_stays_text(games):
    odd = "\x1b[2J[red]\nx\x9b"
    first = replace(games.games[0], notes={0: odd})
    Replay(games.rules, tuple(replace(p, name=odd) for p in games.players), (first,)).save("r.json")
    result = raurau_process("replay", "r.json")
    assert r"\x1b[2J[red] x\x9b is dealt" in result.stdout
    assert r"note: \x1b[2J[red]" in result.stdout
    assert not {"\x1b", "\x9b"} & set(result.stdout)


def test_an_old_code_page_gets_letters_for_suits(games):
    printed = subprocess.check_output(
        [*RAURAU, "replay", "r.json"], env=os.environ | {"PYTHONIOENCODING": "cp1252"}
    )
    assert f"dealt {' '.join(map(str, games.games[0].start().view(0).hand))}." in printed.decode(
        "cp1252"
    )


def test_a_closed_pipe_ends_it_quietly(games):
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run([*RAURAU, "replay", "r.json"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert result.stderr == b""


def test_the_viewer_opens_at_the_game_with_no_fragment_to_lose(games, monkeypatch, tmp_path):
    opened = []
    monkeypatch.setattr("webbrowser.open", opened.append)
    monkeypatch.setattr("tempfile.tempdir", str(temporary := tmp_path / "Jürgen M"))
    monkeypatch.setenv("PATH", "")  # no Snap
    for name in ("raurau-viewer-12345678", "raurau-viewer-notes"):
        (temporary / name).mkdir(parents=True)
        os.utime(temporary / name, (0, 0))
    address = raurau("replay", "r.json", "--web", "--game", 3).stdout.strip()
    (shortcut,) = temporary.glob("*/*-game-3.html")
    assert address == shortcut.as_uri()
    assert opened == [str(shortcut) if WINDOWS else address]
    assert "url=index.html#game-3" in shortcut.read_text("utf-8")
    assert "CarefulBot" in shortcut.with_name("index.html").read_text("utf-8")
    assert set(temporary.iterdir()) == {shortcut.parent, temporary / "raurau-viewer-notes"}


@pytest.mark.parametrize("command", [["replay"], ["debug", "house:careful", "--player", "1"]])
def test_a_broken_replay_is_named(games, desk, command, in_process):
    text = games.dumps()
    assert "gone.json: No such file" in refusal(*command, "gone.json")
    assert "no game 5" in refusal(*command, "r.json", "--game", 5)
    for broken, cause in [
        (text[:-50], "cut off"),
        ("[]", "not a replay"),
        (text.replace('"moves":["', '"moves":["pass","', 1), "Game 1: move 1: pass is illegal"),
    ]:
        (desk / "r.json").write_text(broken)
        assert cause in refusal(*command, "r.json")


def test_debug_feeds_the_very_views_and_seeds(desk):
    bot = write_bot(desk / "fickle.py", *FICKLE)
    raurau("play", "house:greedy", bot, "house:greedy", "--games", 6, "--replay", "r.json")
    assert "same in all" in raurau_process("debug", bot, "r.json").stdout
    last_game = ("debug", bot, "r.json", "--game", 6)
    assert "same in all" in raurau_process(*last_game, PYTHONHASHSEED="0").stdout


def test_debug_shows_where_a_bot_now_chooses_otherwise(games, desk, in_process):
    bot = write_bot(desk / "drawer.py", r"print('\x1b[2J')", "self.note('why')")
    result = raurau("debug", bot, "r.json", "--game", 1, "--player", "CarefulBot")
    steps = list(games.games[0].steps())
    before = [games.games[0].start(), *(step.game for step in steps)]
    expected = [
        f"Game 1, move {step.number + 1}: was {step.move}, is now {game.legal_moves()[0]}"
        for step, game in zip(steps, before, strict=False)
        if step.seat == 0 and step.move != game.legal_moves()[0]
    ]
    assert expected
    assert [line for line in result.stdout.splitlines() if line.startswith("Game")] == expected
    assert f"otherwise in {len(expected)} of" in result.stdout
    assert "now: why" in result.stdout
    assert r"\x1b[2J" in result.stdout
    assert "1 for CarefulBot, 2 for GreedyBot" in refusal("debug", bot, "r.json")


def test_debug_shows_that_a_crash_is_mended(desk, in_process):
    bot = write_bot(desk / "mine.py", "return 'pass'")
    raurau("play", bot, "house:greedy", "--games", 5, "--seed", 1, "--replay", "r.json")
    assert "pass is illegal" in raurau("debug", bot, "r.json", code=1).stderr
    assert "benched" in refusal("debug", bot, "r.json", "--game", 5)
    write_bot(desk / "mine.py")
    assert raurau("debug", bot, "r.json").stdout.count("was a forfeit, is now") == 3


def test_a_crash_while_loading_is_shown_in_the_authors_file(games, desk, in_process):
    bot = desk / write_bot(desk / "early.py")
    bot.write_text(bot.read_text() + "1 / 0\n")
    said = raurau("debug", bot, "r.json", "--player", 1, code=1).stderr
    assert 'File "early.py", line 6, in <module>\n    1 / 0' in said


def test_ctrl_c_shows_where_a_bot_hangs(games, desk, in_process):
    bot = write_bot(desk / "stuck.py", "raise KeyboardInterrupt")
    result = raurau("debug", bot, "r.json", "--player", 1, code=1)
    assert 'File "stuck.py", line 5, in choose' in result.stderr
    assert "Game 1, move 1: the bot was interrupted" in result.stderr


def test_a_breakpoint_stops_under_debug_only(desk):
    bot = write_bot(desk / "curious.py", "breakpoint()")
    played = raurau("play", bot, "house:greedy", "--games", 3, "--replay", "r.json", "--log")
    assert "breakpoint() stops only under `raurau debug`" in played.stdout
    result = raurau_process("debug", bot, "r.json", "--game", 3, input="p view.hand\nq\n", code=1)
    assert f"(Pdb) {Replay.load('r.json').games[2].start().view(0).hand}" in result.stdout
    assert result.stderr.strip() == "Error: You left the debugger."
