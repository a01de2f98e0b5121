"""Each example loads as an upload does, and plays legally."""

import re
import shlex
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from raurau import DECK, Bot, Draw, Game, Rules, play
from raurau.cards import write_cards
from raurau.house import GreedyBot, RandomBot
from raurau_sandbox import Clock, read_bot
from support.games import after, position
from support.systems import needs_wasmtime, not_on_windows

EXAMPLES = Path(__file__).parents[2] / "examples"
QUICK = ["first_bot.py", "rule_bot.py", "counting_bot.py", "neural_bot"]
SEARCHER, TREE_SEARCHER = "monte_carlo_bot.py", "tree_search_bot.py"
LEARNER = "learning_bot"


@pytest.fixture
def example(request):
    with read_bot(str(EXAMPLES / request.param)).imported() as (bot_class, _):
        yield bot_class


def examples(*names):
    simulating = (SEARCHER, TREE_SEARCHER, LEARNER)
    cases = [pytest.param(n, marks=[needs_wasmtime] if n in simulating else []) for n in names]
    return pytest.mark.parametrize("example", cases, indirect=True)


def test_every_example_is_tested_and_listed():
    names = {path.name for path in EXAMPLES.glob("*_bot*")}
    assert names == {*QUICK, SEARCHER, TREE_SEARCHER, LEARNER}
    assert all(name in (EXAMPLES / "README.md").read_text("utf-8") for name in names)


@examples(*QUICK)
def test_beats_random_and_knows_house_rules(example):
    assert play([example(), RandomBot()], games=20, seed=1).scores()[0] > 0.8
    rules = Rules(players=4, decks=2, draw_two=None, wish="8", skip="2")
    assert (
        play([example(), *(RandomBot() for _ in range(3))], 4, seed=1, rules=rules).scores()[0]
        > 0.7
    )


@examples(*QUICK, SEARCHER, TREE_SEARCHER, LEARNER)
@pytest.mark.parametrize(
    "start",
    [
        position("", "2D", romme_done=True),
        position("5H 6S", "2D", "3D", discard=""),
        position("5H 6H 7H", "2D", stock="", discard="KS"),
    ],
)
def test_odd_positions(example, start):
    bot, game = example(), after(start)
    bot.on_game_start(Game(game.rules, seed=1).view(0))
    assert bot.choose(game.view(0)) in game.legal_moves()


@examples(SEARCHER)
def test_the_searcher_needs_no_clock_and_then_repeats_itself(example):
    first, second = (play([example(), GreedyBot()], games=1, seed=1) for _ in range(2))
    assert first == second


@examples(SEARCHER, TREE_SEARCHER, LEARNER)
def test_the_searcher_uses_its_ace_to_go_out(example):
    view = after(position("AH 5H", "2D", stock="3C 4C 6C 8C")).view(0)
    assert str(example().choose(view)) == "play AH"


@examples(LEARNER)
def test_the_learners_net_beats_careful_and_it_plays_at_other_tables(example):
    from raurau import sim

    batch, seats = sim.Batch(Rules(), 200, seed=1, redeal=False), np.arange(200) % 2
    net, total = example().net, 0
    while (batch.to_move >= 0).any():
        actions = np.where(batch.to_move == seats, batch.house_actions(net), batch.house_actions())
        total += batch.step(actions).rewards[np.arange(200), seats].mean()
    assert (1 + total) / 2 > 0.75
    assert play([example(), "random", "random"], 1, seed=1, rules=Rules(3, 2)).scores()[0] == 1


class Hoarder(Bot):
    def choose(self, view):
        return Draw() if Draw() in view.legal_moves else view.legal_moves[-1]


@examples(SEARCHER)
def test_the_searcher_keeps_to_the_clock_on_a_slow_machine(example, monkeypatch):
    """Time here is counted in playouts, so the result does not depend on the real machine."""
    from raurau import sim

    clock, seconds, playouts = Clock(), [0.0], sim.playouts

    def slow_playouts(view, moves, n, seed):
        seconds[0] += 0.00002 * n * len(moves)
        return playouts(view, moves, n, seed=seed)

    monkeypatch.setattr(sim, "playouts", slow_playouts)
    monkeypatch.setattr("time.perf_counter", lambda: seconds[0])
    bot, game = example(), after(position(write_cards(DECK[16:]), "AC", discard="2H"))
    bot.rng.seed(1)
    left, lowest = clock.per_game, clock.per_game
    while not game.is_over:
        view, start = game.view(game.to_move), seconds[0]
        if view.seat == 0:
            left += clock.per_decision
        move = (Hoarder() if view.seat else bot).choose(replace(view, time_left=left))
        left -= seconds[0] - start
        lowest = min(lowest, left)
        game.apply(move)
    assert 0.05 < lowest < 0.2


@examples(SEARCHER)
@pytest.mark.parametrize(("seconds", "decks"), [(0.05, 1), (0.01, 1), (0.25, 4)])
def test_the_searcher_searches_on_a_short_clock_and_with_several_decks(example, seconds, decks):
    bot, notes = example(), []
    bot.note = notes.append
    view = Game(Rules(decks=decks), seed=1).view(0)
    bot.choose(replace(view, time_left=seconds))
    assert "playouts" in notes[0]


def test_the_training_script_writes_weights_of_the_right_shape(tmp_path):
    folder, out = EXAMPLES / "neural_bot", tmp_path / "weights.npz"
    subprocess.run(
        [sys.executable, "-B", folder / "train.py", "--games=3", "--out", out], check=True
    )
    with np.load(out) as new, np.load(folder / "weights.npz") as shipped:
        assert {k: v.shape for k, v in new.items()} == {k: v.shape for k, v in shipped.items()}


@not_on_windows("the test limits the size of files")
@pytest.mark.slow
@pytest.mark.parametrize("example", ["neural_bot", "learning_bot"])
def test_a_trainer_that_cannot_save_keeps_the_old_weights(tmp_path, example):
    import resource

    (weights := tmp_path / "weights.npz").write_bytes(b"old")
    options = {
        "neural_bot": ["--games=1", "--out", weights],
        "learning_bot": ["--minutes=0.001", "--test-games=1", "--out", tmp_path],
    }
    trainer = subprocess.run(
        [sys.executable, "-B", EXAMPLES / example / "train.py", *options[example]],
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000)),
    )
    assert b"File too large" in trainer.stderr and b"savez" in trainer.stderr
    assert weights.read_bytes() == b"old"


@pytest.mark.slow
def test_the_learner_writes_a_folder_that_is_a_bot(tmp_path):
    options = [
        "--minutes=0.001",
        "--test-games=1",
        "--against=house:master",
        "--out",
        tmp_path / "new bot",
    ]
    command = [sys.executable, "-B", EXAMPLES / "learning_bot/train.py", *options]
    said = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    assert "100%" in said and (tmp_path / "new bot/learning-curve.txt").read_text() in said
    assert len(re.findall(r"^ +0\.00 ", said, re.M)) == 1, "a short run has time for one test"
    assert shlex.split(said.partition("Try: ")[2])[2] == str(tmp_path / "new bot")
    with read_bot(str(tmp_path / "new bot")).imported() as (bot_class, _):
        assert play([bot_class(), RandomBot()], games=1, seed=1).games[0].moves
