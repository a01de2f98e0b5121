"""`raurau.sim`, as its users call it."""

import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256

import numpy as np
import pytest

from raurau import Game, IllegalMove, LayOff, Move, NotationError, Rules, sim
from raurau.bot import score_of
from raurau.house import BOTS
from support.games import after, position, random_game, texts

DECKS = pytest.mark.parametrize("decks", [1, 2])
VIEW = Game(Rules(), seed=1).view(0)


def random_actions(batch, rng):
    return (batch.legal_mask() * (1 + rng.random((len(batch), len(sim.ACTIONS))))).argmax(axis=1)


@DECKS
def test_playouts_find_the_way_out(decks):
    view = after(position("AH 5H", "2D", stock="3C 4C 6C 8C", rules={"decks": decks})).view(0)
    scores = sim.playouts(view, n=30, seed=1)
    assert list(scores) == list(view.legal_moves)
    assert [str(move) for move, score in scores.items() if score == 1] == ["play AH"]


@DECKS
@pytest.mark.parametrize("policy", ["random", "greedy", "careful"])
def test_a_moves_score_depends_on_the_seed_and_not_on_the_other_moves(decks, policy):
    view, n = Game(Rules(decks=decks), seed=3).view(0), 500
    both = sim.playouts(view, ["draw", view.legal_moves[0], "DRAW"], n, policy, seed=1)
    assert texts(both) == ["draw", str(view.legal_moves[0])]
    for move, score in both.items():
        assert sim.playouts(view, [move], n, policy, seed=1) == {move: score}


def test_the_same_seed_gives_the_same_numbers_on_every_machine():
    scores = sim.playouts(VIEW, n=5000, seed=1)
    assert [round(5000 * score) for score in scores.values()] == [2792, 2584]
    assert sim.playouts(VIEW, n=np.int64(5000), seed=np.int64(1)) == scores
    assert sim.playouts(VIEW, n=5000, seed=2) != scores
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda _: sim.playouts(VIEW, n=5000, seed=1), "abc")) == [scores] * 3


@pytest.mark.parametrize("generator", [random.Random, np.random.default_rng])
def test_generators_serve_as_seeds(generator):
    rng = generator(1)
    first, second = (sim.playouts(VIEW, seed=rng) for _ in range(2))
    assert second != first == sim.playouts(VIEW, seed=generator(1))
    first, second = (VIEW.sample(rng).position() for _ in range(2))
    assert first != second
    assert VIEW.sample(generator(1)).position() == VIEW.sample(generator(1)).position()


@pytest.mark.parametrize("policy", ["random", "greedy", "careful"])
def test_a_policy_scores_as_its_house_bot(policy):
    start = position("5H 6S JD", "2D 4S", "9D", stock="3C 4C 6C 8C", turns=270)
    view, moves = after(start).view(0), [Move.parse("play 5H"), Move.parse("draw")]
    rng, bot, played = random.Random(1), BOTS[policy](), [0, 0]
    bot.rng.seed(1)
    for number in [0, 1] * 150:
        game = view.sample(rng)
        game.apply(moves[number])
        while not game.is_over:
            game.apply(bot.choose(game.view(game.to_move)))
        played[number] += score_of(game.places(), 0)
    native = sim.playouts(view, moves, 5000, policy, seed=1)
    assert list(native.values()) == pytest.approx([total / 150 for total in played], abs=0.1)


def test_a_seat_that_is_asked_to_catch_can_search():
    game = after(position("5H", "2D 3D"))
    game.apply("play 5H", call=False)
    catch, ignore = sim.playouts(game.view(1), seed=1).values()
    assert catch > ignore == 0


@pytest.mark.parametrize(
    ("arguments", "error", "says"),
    [
        ({"view": after(position("5H", "2D"), "play 5H").view(0)}, IllegalMove, "game is over"),
        ({"view": Game(Rules(), 1).view(1)}, IllegalMove, "seat 1 is not to move"),
        ({"view": Game(Rules(), 1)}, TypeError, "must be a View"),
        ({"moves": ["end"]}, IllegalMove, "end is illegal: "),
        ({"moves": ["fold"]}, NotationError, "not a move"),
        ({"moves": "draw"}, TypeError, "list of moves"),
        ({"moves": VIEW.legal_moves[0]}, TypeError, "list of moves"),
        *(({"n": n}, ValueError, "from 1 to 1000000") for n in (0, 10**6 + 1, 2**70, 1.5, True)),
        ({"policy": "expert"}, ValueError, "one of random, greedy, careful"),
        ({"seed": object()}, TypeError, "seed must be"),
    ],
)
def test_playouts_refuse(arguments, error, says):
    with pytest.raises(error, match=says):
        sim.playouts(**{"view": VIEW, **arguments})


@DECKS
def test_each_move_has_one_action_which_keeps_its_meaning(decks):
    meanings = {}
    for game in (game for seed in range(3) for game in random_game(seed, 3, decks)):
        view = game.view(game.to_move or 0)
        actions = [sim.action_of(move, view) for move in view.legal_moves]
        assert np.flatnonzero(sim.legal_mask(view)).tolist() == sorted(set(actions))
        for move, action in zip(view.legal_moves, actions, strict=True):
            for each in (move, sim.move_of(np.int64(action), view)):
                means = (each.card, view.melds[each.index]) if type(each) is LayOff else str(each)
                if "wish card" in sim.ACTIONS[action]:
                    means = (each.card.suit, each.wish)
                assert meanings.setdefault(action, means) == means


def test_lay_offs_are_named_by_card_and_kind():
    melds = ["8C 8D 8S", "5H 6H 7H", "4H 5H 6H 7H", "9H 10H JH", "5H 6H 7H", "JS QS KS", "2S 3S 4S"]
    view = after(position("8H AS", "2D", discard="KD", melds=melds, rules={"decks": 3})).view(0)
    names = [sim.ACTIONS[sim.action_of(m, view)] for m in view.legal_moves if type(m) is LayOff]
    assert [name.removeprefix("layoff ") for name in names] == [
        *("8H on a set", "8H above a run of 3", "8H above a run of 4", "8H below a run of 3"),
        *("8H above a run of 3", "AS above a run of 3", "AS below a run of 3"),
    ]
    assert str(sim.move_of(sim.action_of("layoff 8H 4", view), view)) == "layoff 8H 1"


def test_bad_moves_and_actions_are_refused():
    with pytest.raises(IllegalMove, match="end is illegal"):
        sim.action_of("end", VIEW)
    with pytest.raises(IllegalMove, match=r"action 3 \(end\) is illegal"):
        sim.move_of(3, VIEW)
    for action in (-1, len(sim.ACTIONS), 0.0):
        with pytest.raises(ValueError, match="from 0 to 806"):
            sim.move_of(action, VIEW)


@DECKS
def test_hidden_cards_do_not_change_an_observation(decks):
    rng, changed = random.Random(1), 0
    for game in random_game(1, 3, decks, hoarding=0.1):
        view = game.view(rng.randrange(3))
        other = view.sample(rng)
        changed += other.position()["hands"] != game.position()["hands"]
        assert (sim.observe(other.view(view.seat)) == sim.observe(view)).all()
    assert changed > 20


def test_version_1_of_the_encoding_never_changes():
    """Trained weights depend on every bit of it."""
    digest = sha256("\n".join(sim.ACTIONS).encode())
    for game in (*random_game(1, 2), *random_game(2, 4, decks=2)):
        view = game.view(game.to_move or 0)
        digest.update(sim.observe(view).tobytes() + sim.legal_mask(view).tobytes())
    assert (sim.ENCODING_VERSION, len(sim.ACTIONS), sim.OBSERVATION_SIZE) == (1, 807, 643)
    assert digest.hexdigest()[:16] == "0bade89e892b09ca"


@DECKS
def test_a_batch_shows_what_a_bot_would_see_and_rewards_its_place(decks):
    batch, ended = sim.Batch(Rules(players=3, decks=decks), 2, seed=1), 0
    known = slice(sim.OBSERVATION["known_next"].start, sim.OBSERVATION["known_others"].stop)
    while ended < 2:
        games = [Game.from_position(batch.position(row)) for row in range(2)]
        seen, masks, actions = batch.observe(), batch.legal_mask(), batch.house_actions("greedy")
        assert (seen == batch.observe(batch.to_move)).all()
        assert batch.to_move.tolist() == [game.to_move for game in games]
        seen[:, known] = 0  # a position has no history
        rewards, done = batch.step(actions)
        for row, game in enumerate(games):
            view = game.view(game.to_move)
            assert (seen[row] == sim.observe(view)).all()
            assert (masks[row] == sim.legal_mask(view)).all()
            game.apply(sim.move_of(actions[row], view))
            assert done[row] == game.is_over
            assert rewards[row].tolist() == (
                [2 - p for p in game.places()] if done[row] else [0] * 3
            )
            assert not done[row] or batch.position(row)["turns"] == 0
        ended += done.sum()


@DECKS
def test_a_batch_repeats_by_its_seed_and_its_arrays_are_the_callers(decks):
    def run():
        rng, seen = np.random.default_rng(1), []
        for _ in range(30):
            seen.append(batch.observe())
            batch.step(random_actions(batch, rng))
        return np.array(seen)

    batch = sim.Batch(Rules(decks=decks), 3, seed=1)
    first, second = run(), run()
    batch.reset(seed=1)
    assert (run() == first).all()
    assert (first != second).any() and (first[0] != first[1]).any()
    assert (first[:, 0] != first[:, 1]).any()


@DECKS
def test_a_bad_step_changes_nothing(decks):
    batch = sim.Batch(Rules(decks=decks), 3, seed=1)
    before = [batch.position(row) for row in range(3)]
    for actions, says in [
        ([0, 0, 3], r"action 3 \(end\) is illegal in game 2"),
        ([0, 807, 0], "0 to 806, but game 1 has 807"),
        ([0, 0, -1], "game 2 has -1"),
        ([0, 0, 2**32], "game 2 has 4294967296"),
        ([0, 0], r"shape \(3,\), not \(2,\)"),
        ([[0], [0], [0]], r"not \(3, 1\)"),
        (0, r"not \(\)"),
        ([0.0, 0.0, 0.0], "whole numbers, not float64"),
    ]:
        with pytest.raises(ValueError, match=says):
            batch.step(actions)
    with pytest.raises(ValueError, match="seats must be 0 to 1"):
        batch.observe(2)
    assert [batch.position(row) for row in range(3)] == before


@pytest.mark.parametrize("size", [0, 100_001, 2.0])
def test_a_batchs_size_has_limits(size):
    with pytest.raises(ValueError, match="from 1 to 100000"):
        sim.Batch(Rules(), size)


def test_without_wasmtime_all_else_works_and_the_import_says_why():
    program = """
import sys
sys.modules["wasmtime"] = None
import raurau, raurau.house
raurau.play([raurau.house.GreedyBot(), raurau.house.CarefulBot()], games=1)
assert "numpy" not in sys.modules
from raurau import sim
"""
    said = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
    assert "ImportError: The simulator needs the package wasmtime" in said.splitlines()[-1]
