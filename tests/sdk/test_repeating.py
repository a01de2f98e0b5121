"""The same seed gives the same games, and a recorded game can be played on."""

import random
from dataclasses import replace

import numpy as np
import pytest

from raurau import Bot, play
from raurau.house import GreedyBot, RandomBot


class Chooser(Bot):
    def choose(self, view):
        return random.choice(view.legal_moves)


class Noisy(Bot):
    def choose(self, view):
        return view.legal_moves[np.random.normal(size=len(view.legal_moves)).argmax()]


class Wasteful(GreedyBot):
    def choose(self, view):
        random.random(), np.random.rand()
        return super().choose(view)


def seed_both(seed):
    random.seed(seed)
    np.random.seed(seed)
    random.gauss(), np.random.normal()  # each now holds a spare value


def draw_from_both():
    return random.gauss(), random.random(), np.random.normal(), np.random.rand()


def test_play_repeats_for_the_global_generators_and_leaves_the_callers_alone():
    replays = []
    for seed in (1, 2):
        seed_both(seed)
        expected = draw_from_both()
        seed_both(seed)
        replays.append(play([Chooser(), Noisy(), Chooser()], games=2, seed=7))
        assert draw_from_both() == expected
    assert replays[0] == replays[1]


def test_the_callers_generators_survive_a_crash():
    seed_both(1)
    expected = draw_from_both()
    seed_both(1)
    with pytest.raises(NotImplementedError):
        play([Chooser(), Bot()], seed=1)
    assert draw_from_both() == expected


def test_what_one_bot_draws_does_not_change_anothers_numbers():
    plain, wasteful = (play([Chooser(), rival], 2, seed=1) for rival in (GreedyBot(), Wasteful()))
    assert plain.games == wasteful.games


def test_every_recorded_position_can_be_played_on_with_every_legal_move():
    for record in play([RandomBot(), RandomBot()], games=2, seed=1).games:
        for game in [record.start(), *(step.game for step in record.steps())]:
            for move in game.legal_moves():
                game.clone().apply(move)
        ends = []
        for game in (record.start(), next(record.steps()).game, record.start()):
            while not game.is_over:
                game.apply(game.legal_moves()[-1])
            ends.append(game.history)
        assert ends[0] == ends[2]


def test_playing_on_does_not_disturb_the_steps_and_a_wrong_shuffle_is_still_found():
    record = play([RandomBot(), RandomBot()], games=1, seed=1).games[0]
    moves = []
    for step in record.steps():
        moves.append(str(step.move))
        if not step.game.is_over:
            step.game.apply(step.game.legal_moves()[-1])
    assert tuple(moves) == record.moves
    with pytest.raises(ValueError, match="shuffle 2 does not hold"):
        list(replace(record, shuffles=(record.shuffles[0], "2C")).steps())
