"""Any bot as a sparring partner, in `play` and in the Gymnasium environment."""

import copy
import random
import sys

import numpy as np
import pytest

from raurau import Bot, play
from raurau.house import CarefulBot, ExpertBot
from support.systems import needs_wasmtime

BOT = """
from helper import pick
from raurau import Bot, Param

class Picker(Bot):
    which = Param(0, -1, 5)

    def choose(self, view):
        self.note(view.time_left)
        return pick(view.legal_moves, self.which)
"""


class Last(Bot):
    def choose(self, view):
        return view.legal_moves[-1]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "bot.py").write_text(BOT)
    (tmp_path / "helper.py").write_text("def pick(moves, which):\n    return moves[which]\n")
    return tmp_path


def moves_of(replay):
    return [game.moves for game in replay.games]


@needs_wasmtime
def test_house_bots_play_by_name():
    named = play(["house:expert", "careful"], 2, seed=1)
    assert named.games == play([ExpertBot(), CarefulBot()], 2, seed=1).games
    assert play(["house:master", "house:random"], 2, seed=1).scores() == [1, 0]


def test_a_bot_plays_by_its_path_with_its_parameters_and_apart_from_our_modules(folder):
    replay = play([CarefulBot(), f"{folder}:which=-1"], 2, seed=1)
    assert moves_of(replay) == moves_of(play([CarefulBot(), Last()], 2, seed=1))
    assert set(replay.games[0].notes.values()) == {"0.25"} and "helper" not in sys.modules


def test_a_bots_crash_is_raised_with_its_place(folder):
    (folder / "helper.py").write_text("def pick(moves, which):\n    return 1 / which\n")
    with pytest.raises(RuntimeError, match=r"ZeroDivisionError.*helper.py, line 2"):
        play([CarefulBot(), folder], 1)


class Dicer(Bot):
    def choose(self, view):
        from raurau import sim

        scores = sim.playouts(view, n=1 + np.random.randint(3), policy="random")
        return max(scores, key=scores.get)


def episode(env, steps=15):
    for _ in range(steps):
        random.random()  # the learner's own use must not matter
        if env.view.legal_moves:
            env.step(env.action_masks().argmax())
    return env.game.history


@needs_wasmtime
@pytest.mark.parametrize("opponent", [Dicer, "house:master", "a path"])
def test_a_seed_repeats_an_episode_and_so_does_a_copy(opponent, folder):
    import gymnasium

    opponent = folder if opponent == "a path" else opponent
    with gymnasium.make("raurau.rl:RauRau-v1", opponents=opponent) as made:
        env, before = made.unwrapped, random.getstate()
        env.reset(seed=1)
        assert random.getstate() == before
        first = episode(env)
        env.reset(seed=1)
        episode(env, 3)
        with copy.deepcopy(env) as twin:
            assert episode(env, 12) == episode(twin, 12) == first
