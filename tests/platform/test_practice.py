"""A visitor's game, without the site round it."""

import json
import random

import pytest

from raurau import Bot, Game, IllegalMove, Move, Rules
from raurau.engine.narration import describe
from raurau.events import Caught, Played, Skipped, WentOut
from raurau_platform.practice import coach
from raurau_platform.practice.opponents import LEVELS, Level
from raurau_platform.practice.screen import screen
from raurau_platform.practice.table import PracticeTable

SEED = bytes(16)


def position(*hands, **more):
    return {
        "rules": {"players": len(hands)},
        "hands": [hand.split() for hand in hands],
        "stock": ["2D", "3D", "QD"],
        "discard": ["9H"],
        **more,
    }


def sit(*hands, level="medium", moves=(), **more):
    return PracticeTable(position(*hands, **more), SEED, 0, level, moves)


def play(table, move, call=False):
    table.play(Move.parse(move), call)
    return screen(table)


def log(shown):
    return [line["text"] for line in shown["log"]]


def after_a_missed_call(*others):
    """The last bot has played down to one card without a word."""
    hands = ("4H 5C 9S", *others, "8H 2C")
    return sit(*hands, turn=len(hands) - 1, moves=[("play 8H", False)])


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("players", [2, 4])
def test_a_game_can_be_played_from_its_stored_moves_and_offered_moves_alone(level, players):
    start, moves, rng = Game(Rules(players=players), 5).position(), [], random.Random(1)
    shown = screen(PracticeTable(start, SEED, 0, level))
    while not shown["verdict"]:
        table = PracticeTable(start, SEED, 0, level, moves)
        best = max(shown["moves"], key=lambda move: len(move["cards"]), default=None)
        shown = play(table, best["move"] if best else "ignore", call=rng.random() < 0.5)
        moves = json.loads(json.dumps(table.moves))
    assert shown["moments"][-1]["scene"]["places"] == table.game.places()


def test_the_screen_is_the_same_whatever_cards_are_hidden():
    # The first bot holds a meld and declines it, and the second holds none.
    holding = sit("4H 5C", "8H 2C 2S 2H", turn=1, moves=[("play 8H", True), ("end", True)])
    other = sit("4H 5C", "8H 3C KS 6H", turn=1, moves=[("play 8H", True)], stock=["AC", "AD", "AS"])
    assert screen(holding) == screen(other)


def test_a_bots_end_is_no_moment_of_its_own(monkeypatch):
    class Decliner(Bot):
        def choose(self, view):
            return "end" if view.maumau_done else "play 8H"

    monkeypatch.setitem(LEVELS, "shy", Level(Decliner, "Shy", ""))
    holding, other = (
        sit("4H 5C", f"8H 2C 2S {last}", level="shy", turn=1) for last in ("2H", "6H")
    )
    holding.let_bots_play()
    other.let_bots_play()
    assert len(holding.moves) == len(other.moves) + 1
    assert screen(holding) == screen(other)


def test_a_missed_call_gives_no_prompt():
    shown = screen(after_a_missed_call())
    assert shown["waiting"]
    assert log(shown) == ["Careful plays 8♥."]
    assert shown["moments"][-1]["scene"]["turn"] == 0
    assert [move["move"] for move in shown["moves"]] == ["play 4H", "draw", "take"]


def test_catching_costs_the_bot_a_card():
    shown = play(after_a_missed_call(), "catch")
    assert log(shown)[1:] == [
        "Careful forgets to call “Rau”.",
        "You catch Careful.",
        "Careful draws a card.",
    ]


def test_ones_own_move_lets_a_missed_call_go():
    assert log(play(after_a_missed_call(), "play 4H"))[2:4] == ["You let it go.", "You play 4♥."]


def test_another_bot_may_catch_what_the_visitor_let_go():
    assert log(play(after_a_missed_call("3S 4S QC"), "play 4H"))[2:6] == [
        "You let it go.",
        "Careful 1 catches Careful 2.",
        "Careful 2 draws a card.",
        "You play 4♥.",
    ]


def test_an_illegal_move_keeps_the_chance_to_catch():
    table = after_a_missed_call()
    with pytest.raises(IllegalMove):
        play(table, "play 5C")
    assert table.can_catch


@pytest.mark.parametrize(("call", "caught"), [(True, False), (False, True)])
def test_the_visitor_is_caught_without_a_call(call, caught):
    shown = play(sit("4H 5C", "2S 3C QS"), "play 4H", call)
    assert ("Careful catches you." in log(shown)) == caught


def test_the_easy_bot_sometimes_forgets_to_call():
    forgot = set()
    for seed in range(12):
        table = PracticeTable(position("4C 5C", "8H 2C", turn=1), bytes([seed]) * 16, 0, "easy")
        table.let_bots_play()
        forgot.add(table.can_catch)
    assert forgot == {True, False}


@pytest.mark.parametrize(
    ("move", "reason"),
    [
        ("play 5C", "5♣ matches neither the suit nor the rank of 9♥."),
        ("catch", "Nobody has missed a call."),
    ],
)
def test_a_refusal_is_explained_with_suit_signs(move, reason):
    with pytest.raises(IllegalMove) as refusal:
        play(sit("4H 5C", "2S 3C"), move)
    assert coach.as_sentence(refusal.value) == reason


@pytest.mark.parametrize(
    ("hand", "table", "tip"),
    [
        ("4H 5C 6S", {}, "Match 9♥ in suit or rank with a raised card, or draw, or take it."),
        ("4C 5C 6S", {}, "You have no card for 9♥, so draw or take it."),
        (
            "4C 5C 6S",
            {"discard": ["JH"], "wish": "D"},
            "no card for the wish for diamonds, so draw.",
        ),
        ("7C 5C 6S", {"discard": ["7H"], "pending_draw": 4}, "draw 4 cards, or pass them on"),
        ("4C 5C 6C 8S KS", {}, "Before or after that, you may lay a meld"),
        ("4H 5C", {}, "Press “Rau!” first."),
    ],
)
def test_the_tip_fits_the_position(hand, table, tip):
    assert tip in screen(sit(hand, "2S 3C", **table))["tip"]


@pytest.mark.parametrize(
    ("event", "sentence"),
    [
        (Played(0, Move.parse("play JH S").card, "S"), "You play J♥ and wish for spades."),
        (Skipped(0), "You miss a turn."),
        (Caught(0, 1), "Greedy catches you."),
        (WentOut(0, 1), "You are out, in place 1."),
    ],
)
def test_the_visitor_is_spoken_to(event, sentence):
    assert describe(event, ["Ada", "Greedy"], you=0) == sentence
