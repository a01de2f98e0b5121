"""Every house bot passes the same tests."""

import random

import pytest

from raurau import Rules, play
from raurau.house import BOTS, ExpertBot, GreedyBot, RandomBot, expert
from support.games import TABLES, after, position, random_rules

each_bot = pytest.mark.parametrize("bot", BOTS.values(), ids=BOTS)
each_careful_bot = pytest.mark.parametrize("name", ["careful", "expert"])


@each_bot
def test_plays_legally_at_any_table(bot):
    rng = random.Random(1)
    for players, decks in TABLES[::2]:
        bots = [RandomBot() if seat == 1 else bot() for seat in range(players)]
        (game,) = play(bots, games=1, seed=1, rules=random_rules(rng, players, decks)).games
        assert min(game.places) == 1
        assert not game.missed_calls


@each_bot
def test_plays_without_action_cards(bot):
    rules = Rules(draw_two=None, wish=None, reverse=None, skip=None)
    assert sum(play([bot(), bot()], games=2, seed=1, rules=rules).scores()) == 1


@each_bot
def test_repeats_its_games_and_carries_nothing_over(bot):
    used = [bot(), bot()]
    play(used, games=2, seed=1)
    assert play(used, games=2, seed=2) == play([bot(), bot()], games=2, seed=2)


@each_bot
@pytest.mark.parametrize(
    "start",
    [
        position("", "2D", romme_done=True),
        position("5H 6S", "2D", discard=""),
        position("5H 6H 7H", "2D", stock="", discard="KS"),
        position("5H", "2D", maumau_done=True, asking=1),
    ],
)
def test_can_step_in_at_any_position(bot, start):
    game = after(start)
    assert bot().choose(game.view(game.to_move)) in game.legal_moves()


@each_careful_bot
@pytest.mark.parametrize(
    ("hand", "move"),
    [("JS 5H 2D 8S", "play 5H"), ("8H 10H 2S 5D KC", "take")],
)
def test_sensible_choices(name, hand, move):
    assert str(BOTS[name]().choose(after(position(hand, "2H 3D 4D 6S QS")).view(0))) == move


@each_careful_bot
def test_goes_out_when_it_can(name):
    game = after(position("9C 4S 5S 6S", "2D 3D"))
    for _ in range(2):
        game.apply(BOTS[name]().choose(game.view(0)))
    assert game.places() == [1, 2]


def test_the_expert_has_a_weight_for_each_feature():
    ((_, features), *_) = expert.plans(after(position("5H 9C", "2D")).view(0))
    assert len(features) == len(expert.DUEL_WEIGHTS) == len(expert.TABLE_WEIGHTS)


def test_the_order_of_strength():
    assert play([GreedyBot(), RandomBot()], games=30, seed=1).scores()[0] > 0.8
    for bot in (BOTS["careful"], ExpertBot):
        assert play([bot(), GreedyBot()], games=200, seed=1).scores()[0] > 0.55
