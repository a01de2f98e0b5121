"""house:master: strong, legal under any rules, and blind to what its seat cannot see."""

from random import Random

import pytest

import raurau_sandbox
from raurau import Game, Rules, house, play
from raurau.house import ExpertBot, RandomBot
from raurau.seeds import make_key
from raurau_sandbox import Entrant, MatchSpec, play_match, read_bot, read_upload
from raurau_sandbox.master import master_files
from raurau_sandbox.master.bot.bot import MasterBot
from raurau_sandbox.master.bot.judge import Judge

IMPORTS_THE_MASTER = b"""
from raurau import Bot

class Borrower(Bot):
    def choose(self, view):
        from raurau_sandbox.master.bot.bot import MasterBot
"""


def test_the_released_lists_keep_their_four_and_the_weights_are_small():
    assert len(house.BOTS) == len(raurau_sandbox.HOUSE_BOTS) - 1 == 4
    assert sum(map(len, master_files().values())) < 1_000_000


@pytest.mark.slow
def test_it_beats_the_expert():
    assert play([MasterBot(), ExpertBot()], games=40, seed=1).scores()[0] > 0.55


@pytest.mark.parametrize(
    "rules",
    [
        Rules(players=7),
        Rules(players=5, hand_size=10),
        Rules(players=3, draw_two="A", wish="2", reverse=None, skip="K"),
        Rules(draw_two=None, wish=None, reverse=None, skip=None),
        Rules(players=3, decks=3),
    ],
)
def test_it_plays_legally_under_other_rules(rules):
    bots = [MasterBot(), *(RandomBot() for _ in range(rules.players - 1))]
    assert play(bots, games=rules.players, seed=1, rules=rules).scores()[0] > 0.5


@pytest.mark.parametrize("players", [2, 4])
def test_its_scores_depend_on_the_view_alone(players):
    game, rng, judge = Game(Rules(players=players), seed=3), Random(1), Judge()
    for number in range(150):
        view = game.view(game.to_move)
        scores = judge.scores(view)
        assert len(scores) == len(view.legal_moves) and all(0 <= s <= 1 for s in scores)
        if number % 10 == 0:  # a new judge, and other hidden cards
            assert Judge().scores(view.sample(rng).view(view.seat)) == scores
        game.apply(rng.choice(view.legal_moves))


def test_it_sees_a_win_in_two_moves_in_a_position_that_lacks_cards():
    hands = [["9C", "5H", "6H", "7H"], ["2D"]]
    position = {"rules": {"players": 2}, "hands": hands, "discard": ["9D"], "stock": ["4C"]}
    view = Game.from_position(position).view(0)
    scores = dict(zip(map(str, view.legal_moves), Judge().scores(view), strict=True))
    assert scores["play 9C"] == scores["meld 5H 6H 7H"] == 1 > scores["draw"]
    assert str(MasterBot().choose(view)) == "play 9C"


def test_an_upload_cannot_name_it_as_an_opponent(jail):
    source = b"""
from raurau import Bot, play

class Sparring(Bot):
    def choose(self, view):
        play(["house:master", "house:greedy"], 1)
"""
    entrants = [Entrant("a", read_upload("bot.py", source)), Entrant("b", read_bot("house:greedy"))]
    result = play_match(jail, MatchSpec(Rules(), entrants, 1, make_key(1)))
    assert "in a sandbox, a bot's name must be one of" in result.reports[0].to_json()


def test_it_plays_in_every_sandbox_where_an_upload_cannot_import_it(sandbox):
    borrower = Entrant("borrower", read_upload("bot.py", IMPORTS_THE_MASTER))
    spec = MatchSpec(
        Rules(), [Entrant("master", read_bot("house:master")), borrower], 1, make_key(1)
    )
    result = play_match(sandbox, spec)
    assert [[game.seating[f.seat] for f in game.forfeits] for game in result.replay.games] == [
        [1]
    ] * 2
    assert "No module named 'raurau_sandbox'" in result.reports[1].to_json()
