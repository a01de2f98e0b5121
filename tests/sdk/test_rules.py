"""Worked positions with their right answers."""

import json
from pathlib import Path

import pytest

from raurau import Game, IllegalMove, Rules
from support.games import after, position, texts

CASES = json.loads(Path(__file__).with_name("rule-cases.json").read_bytes())["cases"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_rule_case(case):
    game = Game.from_position(case["position"], seed=1)
    for step in case["moves"]:
        game.apply(step["move"], call=step["call"])
    facts = game.position() | {
        "to_move": game.to_move,
        "hand_sizes": list(game.view(0).hand_sizes),
        "stock_size": game.view(0).stock_size,
        "places": game.places() if game.is_over else None,
        "legal": sorted(texts(game.legal_moves())),
    }
    expected = case.get("expect", {}) | ({"legal": case["legal"]} if "legal" in case else {})
    assert expected
    assert {key: facts[key] for key in expected} == expected


def test_the_card_turned_up_has_no_effect():
    games = [Game(Rules(players=4), seed) for seed in range(60)]
    assert {game.view(0).top.rank for game in games} >= {"7", "J", "K", "A"}
    for view in (game.view(0) for game in games):
        assert (view.turn, view.direction, view.pending_draw, view.wish) == (0, 1, 0, None)
        assert (view.hand_sizes, view.stock_size) == ((7, 7, 7, 7), 23)


def test_a_draw_of_several_restocks_midway_and_forgives_the_rest():
    game = after(position("5H 6S", "2D", stock="3C", discard="9H 7C 7H", pending_draw=4), "draw")
    assert texts(game.view(1).history) == ["Drew 0 1", "Restocked 9H 7C", "Drew 0 2"]
    assert (game.view(1).hand_sizes, game.view(1).pending_draw) == ((5, 1), 0)


def test_a_last_king_counts_its_own_player():
    game = after(position("KH", "2D 3D", "4D 5D", "6D 8D"), "play KH")
    assert (game.view(0).direction, game.to_move) == (-1, 3)


def test_a_last_ace_skips_and_finished_seats_are_passed_over():
    game = after(position("AH", "", "4D 5D", "6D 8D", finished=[1]), "play AH")
    assert (game.view(0).finished, game.to_move) == ((1, 0), 3)


def test_asking_follows_the_direction_and_the_turn_counts_only_afterwards():
    game = after(position("5H 6S", "2D 3D", "4D 5D", direction=-1))
    game.apply("play 5H", call=False)
    asked = []
    while game.view(0).asking is not None:
        asked.append((game.to_move, game.view(0).turns))
        game.apply("ignore")
    assert (asked, game.to_move, game.view(0).turns) == ([(2, 0), (1, 0)], 2, 1)


def test_a_seven_stands_when_its_player_is_caught():
    game = after(position("7H", "2D 3D"))
    game.apply("play 7H", call=False)
    game.apply("catch")
    assert (game.view(1).hand_sizes, game.view(1).pending_draw, game.to_move) == ((1, 2), 2, 1)


def test_a_romme_move_after_a_pass_puts_off_the_stalemate():
    stuck = position("2S 3S 4S 9D", "2D 3D", stock="", discard="KH", idle_turns=1)
    assert after(stuck, "pass", "end").position()["ended"] == "stalemate"
    assert after(stuck, "pass", "meld 2S 3S 4S").position()["ended"] is None


def test_going_out_comes_before_the_turn_limit():
    assert after(position("5H", "2D", turns=199), "play 5H").position()["ended"] == "out"


HAND = "5H 6H 7H JS 2C 10D"


@pytest.mark.parametrize(
    ("changes", "move", "reason"),
    [
        ({}, "play 8H", "8H is not in your hand"),
        ({}, "play 2C", "neither the suit nor the rank of 9H"),
        ({}, "play JS", "must name a suit"),
        ({}, "play 5H S", "cannot wish"),
        ({}, "pass", "only for a player who can neither"),
        ({}, "end", "compulsory"),
        ({}, "catch", "nobody has missed a call"),
        ({}, "meld 5H 6H", "at least three"),
        ({}, "meld 5H 6H 2C", "neither one rank"),
        ({}, "meld 6H 7H 8H", "does not hold 8H"),
        ({}, "layoff 5H 0", "no meld on the table"),
        ({"melds": ["5C 5D 5S"]}, "layoff 5H 1", "indexes 0 to 0"),
        ({"melds": ["5C 5D 5S"]}, "layoff 6H 0", "does not fit 5C 5D 5S"),
        ({"romme_done": True}, "meld 5H 6H 7H", "already made"),
        ({"maumau_done": True}, "draw", "already made"),
        ({"discard": "AS"}, "play JS H", "never on the rank A"),
        ({"discard": "KS"}, "take", "action card"),
        ({"discard": ""}, "take", "is empty"),
        ({"stock": ""}, "draw", "no card left"),
        ({"discard": "JH", "wish": "C"}, "play 5H", "wish is for clubs"),
        ({"discard": "7D", "pending_draw": 2}, "play 10D", "draw 2 cards or play another 7"),
        ({"discard": "7D", "pending_draw": 2}, "play 7H S", "cannot wish"),
        ({"maumau_done": True, "asking": 1}, "draw", "catch and ignore"),
        ({"turns": 200}, "draw", "the game is over"),
    ],
)
def test_an_illegal_move_says_why(changes, move, reason):
    with pytest.raises(IllegalMove, match=reason):
        after(position(HAND, "2D 3D", **{"stock": "3C"} | changes), move)


def test_a_running_game_has_no_places():
    with pytest.raises(ValueError, match="not over"):
        Game(Rules(), seed=1).places()
