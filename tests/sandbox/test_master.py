"""house:master: strong, legal under any rules, and blind to what its seat cannot see."""

import math
from dataclasses import replace
from random import Random

import pytest

import raurau_sandbox
from raurau import Game, Rules, house, play
from raurau.house import CarefulBot, ExpertBot, RandomBot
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
    assert sum(map(len, master_files().values())) < 1_500_000


@pytest.mark.slow
@pytest.mark.parametrize("decks", [1, 2])
def test_it_beats_the_expert(decks):
    replay = play([MasterBot(), ExpertBot()], games=30, seed=1, rules=Rules(decks=decks))
    assert replay.scores()[0] > 0.65


@pytest.mark.parametrize(
    "rules",
    [
        Rules(players=7),
        Rules(players=5, hand_size=10),
        Rules(players=3, draw_two="A", wish="2", reverse=None, skip="K"),
        Rules(draw_two=None, wish=None, reverse=None, skip=None),
        Rules(players=3, decks=3),
        Rules(decks=4, hand_size=10),
    ],
)
def test_it_plays_legally_under_other_rules(rules):
    bots = [MasterBot(), *(RandomBot() for _ in range(rules.players - 1))]
    assert play(bots, games=rules.players, seed=1, rules=rules).scores()[0] > 0.5


@pytest.mark.parametrize(("players", "decks"), [(2, 1), (4, 1), (2, 2), (8, 4)])
def test_its_scores_and_its_search_depend_on_the_view_alone(players, decks):
    game, rng, judge = Game(Rules(players, decks), seed=3), Random(1), Judge()
    for number in range(150):
        view = game.view(game.to_move)
        scores = judge.scores(view)
        assert len(scores) == len(view.legal_moves) and all(0 <= s <= 1 for s in scores)
        if number % 10 == 0:  # a new judge, and other hidden cards
            other, alike = Judge(), view.sample(rng).view(view.seat)
            assert other.scores(alike) == scores
            assert other.search(alike, 50_000) == judge.search(view, 50_000)
        game.apply(rng.choice(view.legal_moves))
        if game.is_over:
            break


class Counted(MasterBot):
    """Adds up its work. It is told the time that `seconds` gives for each turn of the game."""

    def __init__(self, seconds):
        super().__init__()
        self.seconds, self.work, search = seconds, 0, self._judge.search

        def counted(view, most_work):
            move, work = search(view, most_work)
            self.work += work
            return move, work

        self._judge.search = counted

    def on_game_start(self, view):
        super().on_game_start(replace(view, time_left=self.seconds(None)))

    def choose(self, view):
        return super().choose(replace(view, time_left=self.seconds(view.turns)))


def games_and_work(at_the_start, later):
    """`later` gives the seconds that are left at a turn."""
    master = Counted(lambda turn: at_the_start if turn is None else later(turn))
    replay = play([master, CarefulBot()], games=2, seed=2)
    return [game.moves for game in replay.games], master.work


def test_it_plays_the_same_games_on_a_fast_core_a_slow_one_and_with_no_clock():
    usual = games_and_work(0.25, lambda turn: 0.25 + turn / 500)
    assert games_and_work(0.25, lambda turn: 0.13) == usual
    assert games_and_work(math.inf, lambda turn: math.inf) == usual


def test_it_does_less_on_a_short_clock_and_still_less_as_that_runs_out():
    clocks = (0.25, 0.25), (0.05, 0.05), (0.25, 0.1), (0.25, 0.01)
    usual, short, low, last = (games_and_work(a, lambda _, b=b: b)[1] for a, b in clocks)
    assert usual / 2 > short > low > last == 0


def test_it_can_be_named_with_less_effort():
    quick = play(["house:master:effort=0", "house:careful"], games=2, seed=2)
    assert [game.moves for game in quick.games] == games_and_work(0.25, lambda turn: 0.1)[0]


def test_it_counts_the_copies_of_a_card():
    hands = [["9C", "5H", "5H", "6H", "7H"], ["2D", "3C"]]
    position = {"rules": {"players": 2, "decks": 2}, "discard": ["9D"], "stock": ["4C"]}
    assert max(Judge().scores(Game.from_position(position | {"hands": hands}).view(0))) < 1
    hands[0].remove("5H")
    assert max(Judge().scores(Game.from_position(position | {"hands": hands}).view(0))) == 1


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
