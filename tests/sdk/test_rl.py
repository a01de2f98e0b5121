"""The environments, under their libraries' own tests and as learners use them."""

import copy
import pickle

import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, seed_test

from raurau import IllegalMove, Rules, rl, sim
from raurau.house import CarefulBot, GreedyBot

# Their advice on style: masks in a dictionary are PettingZoo's own convention for card games.
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.mark.parametrize(
    "rules",
    [None, Rules(3, wish="8"), pytest.param(Rules(8, decks=2), marks=pytest.mark.slow)],
    ids=["duel", "three", "eight"],
)
def test_pettingzoos_own_tests(rules):
    api_test(rl.env(rules), num_cycles=20)
    seed_test(lambda: rl.env(rules), num_cycles=20)


def test_every_agent_sees_its_own_view_and_is_rewarded_for_its_place():
    env, rewards = rl.env(Rules(players=3), render_mode="ansi"), {}
    env.reset(seed=1)
    assert env.render() == str(env.unwrapped.game)
    game, before = env.unwrapped.game, env.unwrapped.game.position()
    with pytest.raises(IllegalMove, match=r"\(end\) is illegal"):
        env.step(sim.ACTIONS.index("end"))
    assert game.position() == before
    for agent in env.agent_iter():
        seen, rewards[agent], over, _, _ = env.last()
        view = game.view(int(agent.removeprefix("player_")))
        assert (seen["observation"] == sim.observe(view)).all()
        assert (seen["action_mask"] == sim.legal_mask(view)).all()
        env.step(None if over else sim.action_of(CarefulBot().choose(view), view))
    assert rewards == {f"player_{seat}": 2 - place for seat, place in enumerate(game.places())}


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"opponents": ["house:expert", GreedyBot(), CarefulBot], "render_mode": "ansi"},
        {"opponents": "greedy", "rules": Rules(8, decks=2)},
    ],
)
def test_gymnasiums_own_test(arguments):
    check_env(rl.gym_env(**arguments))


class Quiet(GreedyBot):
    results = ()

    def should_call(self, view, move):
        return False

    def on_game_end(self, result):
        self.results += (result.score,)


def test_the_learner_meets_its_opponent_from_both_seats_and_catches_it():
    env, rewards, seats = rl.gym_env(opponent := Quiet()), [], set()
    for seed in range(6):
        env.reset(seed=seed)
        seats.add(env.view.seat)
        over = False
        while not over:
            action = np.array(sim.action_of(CarefulBot().choose(env.view), env.view))
            assert env.action_masks()[action] and env.view.asking is None
            _, reward, over, _, _ = env.step(action)
        rewards.append(reward)
    assert seats == {0, 1}
    assert rewards == [1 - 2 * score for score in opponent.results]


def test_an_illegal_action_loses_and_the_game_is_then_over():
    env = rl.gym_env()
    with pytest.raises(ResetNeeded):
        env.step(0)
    env.reset(seed=1)
    with pytest.raises(ValueError, match="from 0 to 806"):
        env.step(807)
    _, reward, over, _, info = env.step(sim.ACTIONS.index("end"))
    assert (reward, over) == (-1, True) and "(end) is illegal" in info["illegal"]
    with pytest.raises(ResetNeeded):
        env.step(0)


def test_environments_can_be_copied_to_other_processes():
    for env in (rl.gym_env(), rl.env().unwrapped):
        env.reset(seed=1)
        for twin in (copy.deepcopy(env), pickle.loads(pickle.dumps(env))):
            assert twin.game.position() == env.game.position()


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ({"opponents": "shark"}, "house:expert, house:master, or the path .* no 'shark'"),
        ({"opponents": ["greedy"], "rules": Rules(3)}, "need 2 opponents, not 1"),
        ({"opponents": GreedyBot(), "rules": Rules(3)}, "cannot sit on two seats"),
        ({"render_mode": "human"}, "'ansi' or None"),
    ],
)
def test_bad_settings_are_refused(arguments, says):
    with pytest.raises(ValueError, match=says):
        rl.gym_env(**arguments)
