"""What an author's own search and net are built from: State, afterstates and Net."""

import copy
import pickle
import random
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from itertools import pairwise, repeat

import numpy as np
import pytest

from raurau import Draw, Game, IllegalMove, Rules, sim
from raurau.bot import score_of
from raurau.house import CarefulBot
from support.games import after, position, random_game

TABLES = pytest.mark.parametrize("rules", [Rules(), Rules(players=8, decks=2)], ids=["duel", "8"])
ENCODINGS = pytest.mark.parametrize("encoding", [1, 2])
VIEW = Game(Rules(), seed=1).view(0)
SIZES = {1: sim.OBSERVATION_SIZE, 2: sim.SUMMARY_SIZE}


def weights_of(*sizes):
    rng, weights = random.Random(1), []
    for inputs, units in pairwise(sizes):
        for shape in (inputs, units), (units,):
            numbers = [rng.random() - 0.5 for _ in range(np.prod(shape))]
            weights.append(np.reshape(numbers, shape) / 2)
    return weights


NETS = {encoding: sim.Net(weights_of(size, 40, 7, 1)) for encoding, size in SIZES.items()}


def midgame(rules, size=20):
    batch = sim.Batch(rules, size, seed=1)
    for _ in range(60):
        batch.step(batch.house_actions("random"))
    return batch


@TABLES
def test_a_state_steps_as_the_engine_does(rules):
    state, rng = sim.State(rules, seed=1), random.Random(1)
    while state.to_move is not None:
        game = Game.from_position(state.position())
        view = game.view(game.to_move)
        assert state.to_move == game.to_move
        assert state.legal_actions() == np.flatnonzero(sim.legal_mask(view)).tolist()
        action = sim.action_of(CarefulBot().choose(view), view)
        state.step(np.int64(action) if rng.random() < 0.5 else action)
        game.apply(sim.move_of(action, view))
        assert state.position()["discard"] == game.position()["discard"]
    assert state.legal_actions() == []
    assert state.playout() == [score_of(game.places(), seat) for seat in range(rules.players)]


@pytest.mark.parametrize("duplicate", [sim.State.clone, copy.copy, copy.deepcopy, "pickle"])
def test_a_copy_of_a_state_is_the_same_game_and_apart(duplicate):
    state = sim.State.from_view(VIEW, seed=1)
    before = state.position()
    other = pickle.loads(pickle.dumps(state)) if duplicate == "pickle" else duplicate(state)
    other.legal_actions().clear()
    scores = other.playout()
    assert other.to_move is None
    assert state.position() == before and state.legal_actions()
    assert state.playout() == scores and state.position() == other.position()


def test_states_repeat_by_their_seed_in_any_thread_and_random_playouts_of_clones_differ():
    def run(seed):
        state = sim.State.from_view(VIEW, seed)
        assert (state.observe() == sim.observe(VIEW)).all()
        return [state.clone().playout("random")[0] for _ in range(40)]

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(run, [1, 1, 1])) == [run(1)] * 3
    assert run(1) != run(2) and {0, 1} <= set(run(1))


def test_a_state_refuses_a_bad_action_and_changes_nothing():
    state = sim.State.from_position(position("5H", "2D"))
    before = state.position()
    with pytest.raises(IllegalMove, match=r"action 3 \(end\) is illegal"):
        state.step(3)
    for action in (-1, 807, 0.0, False, "draw", None):
        with pytest.raises(ValueError, match="from 0 to 806"):
            state.step(action)
    assert state.position() == before
    assert state.playout() == [1, 0]
    with pytest.raises(IllegalMove, match="game is over"):
        state.step(0)


def test_a_state_and_a_batch_can_start_where_a_seat_is_asked_to_catch():
    game = after(position("5H", "2D 3D"))
    game.apply("play 5H", call=False)
    state, batch = sim.State.from_view(game.view(1)), sim.Batch.from_view(game.view(1), 2)
    assert (state.to_move, state.legal_actions(), batch.to_move.tolist()) == (1, [4, 5], [1, 1])
    assert batch.step([4, 5]).done.tolist() == [False, True]


@TABLES
@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, "pickle"])
def test_a_copy_of_a_batch_is_the_same_games_and_apart(rules, duplicate):
    def run(batch):
        for _ in range(200):
            batch.step(batch.house_actions("greedy"))
        return batch.observe().tolist()

    batch = midgame(rules)
    before = batch.observe()
    played = run(pickle.loads(pickle.dumps(batch)) if duplicate == "pickle" else duplicate(batch))
    assert (batch.observe() == before).all()
    assert run(batch) == played


def test_finished_games_can_be_left_as_they_are():
    batch = sim.Batch.from_positions([position("5H", "2D"), position("5H 6H", "2D 3S")])
    rewards, done = batch.step(batch.house_actions())
    assert rewards.tolist() == [[1, -1], [0, 0]] and done.tolist() == [True, False]
    final = batch.position(0)
    assert batch.to_move.tolist() == [-1, 1] and not batch.legal_mask()[0].any()
    assert set(batch.afterstates().rows) == set(batch.afterstates([0, 0]).rows) == {1}
    rewards, done = batch.step([400, 0])
    assert not rewards.any() and done.tolist() == [True, False]
    assert batch.position(0) == final and batch.observe().shape == (2, sim.OBSERVATION_SIZE)


@pytest.mark.parametrize(
    ("positions", "says"),
    [
        ([], "number of positions"),
        (position("5H", "2D"), "list of positions"),
        ([position("5H", "2D"), position("5H", "2D", "3D")], "position 1 has other rules"),
        ([position("5H", "5H")], "5H is there 2 times"),
    ],
)
def test_bad_positions_are_refused(positions, says):
    with pytest.raises((TypeError, ValueError), match=says):
        sim.Batch.from_positions(positions)


@TABLES
@ENCODINGS
def test_an_afterstate_is_what_the_mover_observes_after_the_move(rules, encoding):
    batch = midgame(rules, 8)
    rows, actions, seen = batch.afterstates(encoding=encoding)
    assert np.array_equal(np.nonzero(batch.legal_mask()), [rows, actions])
    for row, action, observation in zip(rows, actions, seen, strict=True):
        other, chosen = copy.copy(batch), batch.house_actions()
        chosen[row] = action
        assert (other.afterstates(chosen, encoding).observations[row] == observation).all()
        if not other.step(chosen).done[row] and action != 0:
            assert (other.observe(batch.to_move, encoding)[row] == observation).all()


@ENCODINGS
@pytest.mark.parametrize(("players", "decks"), [(2, 1), (3, 2)])
def test_afterstates_show_no_hidden_card(players, decks, encoding):
    for game in random_game(2, players, decks, hoarding=0.6):
        if not game.is_over:
            batch = sim.Batch.from_view(game.view(game.to_move), 4, seed=1)
            seen = batch.afterstates(encoding=encoding).observations.reshape(4, -1)
            assert (seen == seen[0]).all()


def test_drawn_cards_count_in_the_sizes_alone():
    start = position("5H 6S", "2D", discard="3C 4C 7S", stock="9D", pending_draw=4)
    (seen,) = sim.Batch.from_positions([start]).afterstates().observations
    part = {name: seen[where] for name, where in sim.OBSERVATION.items()}
    assert (part["hand"].sum(), part["hand_sizes"].argmax()) == (2, 5)
    assert (part["stock_size"].argmax(), part["discard"].sum()) == (0, 1)
    with pytest.raises(IllegalMove, match=r"action 3 \(end\) is illegal in game 0"):
        sim.Batch.from_positions([start]).afterstates([3])


def test_encoding_2_never_changes():
    """Trained weights depend on every number of it."""
    digest = sha256()
    for game in (*random_game(1, 2, hoarding=0.6), *random_game(2, 4, decks=2)):
        view = game.view(game.to_move or 0)
        digest.update(sim.observe(view, 2).tobytes())
        digest.update(sim.Batch.from_view(view, 1).afterstates(encoding=2).observations.tobytes())
    assert (sim.SUMMARY_SIZE, digest.hexdigest()[:16]) == (238, "260c75cbb06ec1b4")


@ENCODINGS
@pytest.mark.parametrize("hidden", [(), (33,), (64, 5, 130, 32)])
def test_a_net_gives_numpys_numbers(encoding, hidden):
    weights = weights_of(SIZES[encoding], *hidden, 1)
    net, seen = sim.Net(weights), midgame(Rules(decks=2), 300).observe(encoding=encoding)
    signal = seen
    for matrix, bias in zip(weights[::2], weights[1::2], strict=True):
        signal = np.maximum(signal, 0) @ matrix + bias
    assert net(seen) == pytest.approx(1 / (1 + np.exp(-signal[:, 0])), abs=1e-5)
    assert net(seen[7]) == net(np.float32(seen))[7] == pickle.loads(pickle.dumps(net))(seen)[7]


def test_a_net_gives_the_same_bits_on_every_machine():
    scores = sim.playouts(VIEW, n=20, policy=NETS[2], seed=1, turns=3)
    assert [score.hex() for score in scores.values()] == [
        "0x1.d4c6a78000000p-2",
        "0x1.d67738999999ap-2",
    ]


@TABLES
@ENCODINGS
def test_as_a_policy_a_net_takes_its_best_afterstate(rules, encoding):
    net, batch = NETS[encoding], midgame(rules, 150)
    rows, actions, seen = batch.afterstates(encoding=encoding)
    values, chosen = net(seen), batch.house_actions(net)
    for row in np.flatnonzero(batch.observe()[:, sim.OBSERVATION["hand"]].sum(axis=1) > 6):
        assert values[(rows == row) & (actions == chosen[row])] == values[rows == row].max()


def test_a_net_knows_a_settled_score_and_plays_a_state_as_it_plays_a_view():
    net, view = NETS[2], after(position("5H", "2D")).view(0)
    scores = net.scores(view)
    assert scores[view.legal_moves[0]] == 1 > scores[Draw()] > 0
    state = sim.State.from_view(VIEW, seed=1)
    batch = sim.Batch.from_view(VIEW, 1, seed=1)
    assert sorted(net.scores(VIEW).values()) == sorted(net(batch.afterstates(None, 2).observations))
    assert sum(state.playout(net)) == 1 and state.position()["ended"]


def test_a_playout_that_is_cut_short_is_scored_at_the_seats_next_decision():
    game = after(position("AH 6S 9S 5H", "2H 3D 4D"))  # the Ace gives another turn at once
    for net in NETS.values():
        assert sim.playouts(VIEW, n=9, seed=1, turns=800, net=net) == sim.playouts(
            VIEW, n=9, seed=1
        )
        (score,) = sim.playouts(game.view(0), ["play AH"], 3, net, turns=1).values()
        following = game.clone()
        following.apply("play AH")
        assert score == pytest.approx(max(net.scores(following.view(0)).values()))


def changed(number, array):
    weights = weights_of(sim.SUMMARY_SIZE, 4, 1)
    weights[number] = array
    return weights


@pytest.mark.parametrize(
    ("weights", "says"),
    [
        (
            changed(0, np.zeros((10, 4))),
            r"layer 1's matrix .* \(643 or 238, units\), not \(10, 4\)",
        ),
        (changed(0, np.zeros((4, 238))), "Transpose"),
        (changed(1, np.zeros(5)), r"layer 1's bias must have the shape \(4,\)"),
        (changed(2, np.zeros((5, 1))), r"layer 2's matrix must have the shape \(4, units\)"),
        (changed(2, [[0], [0], [np.nan], [0]]), r"layer 2's matrix has NaN at \[2, 0\]"),
        (changed(3, [np.inf]), "layer 2's bias has inf"),
        (changed(3, [1e30]), "diverged"),
        (changed(3, ["1"]), "array of numbers"),
        (weights_of(238, 2), "last layer must have 1 unit"),
        (weights_of(238, 4, 1)[:3], "there are 3 arrays"),
        (weights_of(238, *[1] * 6), "1 to 5 layers"),
        ([np.zeros((238, 513)), np.zeros(513)], "1 to 512 units"),
        (np.zeros((238, 1)), "must be a list"),
        ({"arr_0": np.zeros((238, 1)), "arr_1": np.zeros(1)}, "must be a list"),
        (changed(0, np.broadcast_to(0, (238, 10**12))), "1 to 512 units"),
        (changed(3, np.array([-(2**63)])), "diverged"),
        (repeat(np.zeros(1)), "there are over 10 arrays"),
    ],
)
def test_a_net_refuses_with_the_cause(weights, says):
    with pytest.raises((TypeError, ValueError), match=says):
        sim.Net(weights)


def test_a_net_is_refused_where_it_does_not_fit():
    for call, says in [
        (lambda: NETS[2](sim.observe(VIEW)), "reads encoding 2"),
        (lambda: NETS[1](sim.observe(VIEW) * np.nan), "whole numbers"),
        (lambda: sim.playouts(VIEW, turns=2), "need a Net"),
        (lambda: sim.playouts(VIEW, net=NETS[1]), "needs turns"),
        (lambda: sim.observe(VIEW, 3), "encoding must be"),
    ]:
        with pytest.raises(ValueError, match=says):
            call()
