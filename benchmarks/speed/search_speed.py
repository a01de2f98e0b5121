"""An author's own search and net on the simulator, beside the same on `Game` and on OpenSpiel.

    pip install -e ".[benchmarks]"
    python benchmarks/speed/search_speed.py

All games are for two players, from positions in mid-game. The contenders take turns in short
rounds, timed by CPU.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import random
import runpy
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pyspiel
from engine_speed import Work, compare, raurau_position, spiel_position

from raurau import Game, Result, View, sim
from raurau.house import CarefulBot

EXAMPLES = Path(__file__).parents[2] / "examples"
ROUNDS = 15
POSITIONS = 30
ITERATIONS = 200  # of the tree search, for each decision
SAMPLES, TURNS = 4, 2  # of the search with a net, for each of three moves
TREE = runpy.run_path(str(EXAMPLES / "tree_search_bot.py"))

rng = random.Random(1)


class GameAsState:
    """What the tree search needs of a `State`, on the Python engine."""

    bot = CarefulBot()

    def __init__(self, view: View, rng: random.Random) -> None:
        self.game = view.sample(rng)
        self.legal_actions, self.step = self.game.legal_moves, self.game.apply

    @property
    def to_move(self) -> int | None:
        return self.game.to_move

    def playout(self) -> list[float]:
        game = self.game
        while (seat := game.to_move) is not None:
            game.apply(self.bot.choose(game.view(seat)))
        return [Result(seat, tuple(game.places())).score for seat in range(2)]


def tree_search(games: list[Game], sample: Callable, iterations: int) -> int:
    game = rng.choice(games)
    view, root = game.view(game.to_move), TREE["Node"]()
    for _ in range(iterations):
        TREE["iterate"](root, sample(view, rng), rng)
    return iterations


def native_net_search(games: list[Game], net: sim.Net) -> int:
    for game in games:
        view = game.view(game.to_move)
        sim.playouts(view, view.legal_moves[:3], SAMPLES, net, rng, turns=TURNS)
    return len(games)


def numpy_choice(game: Game, weights: list[np.ndarray]):
    """The best move and its value. It lets a draw show its card, which costs no more."""
    seat, moves, seen = game.to_move, game.legal_moves(), []
    for move in moves:
        after = game.clone()
        after.apply(move)
        seen.append(sim.observe(after.view(seat)))
    signal = np.float32(seen)
    for matrix, bias in zip(weights[::2], weights[1::2], strict=True):
        signal = np.maximum(signal, 0) @ matrix + bias
    return moves[signal.argmax()], signal.max()


def numpy_net_search(games: list[Game], weights: list[np.ndarray]) -> int:
    view = (game := rng.choice(games)).view(game.to_move)
    for _ in range(SAMPLES):
        sample = view.sample(rng)
        for move in view.legal_moves[:3]:
            game = sample.clone()
            game.apply(move)
            while not game.is_over:
                best, _ = numpy_choice(game, weights)
                if game.to_move == view.seat and game.view(view.seat).turns >= view.turns + TURNS:
                    break
                game.apply(best)
    return 1


def clones(states: list) -> int:
    return len([state.clone() for state in states])


def steps(states: list, method: str) -> int:
    """Up to 20 random steps from each position, each after `legal_actions`."""
    step, done = getattr(type(states[0]), method), 0
    for start in states:
        state = start.clone()
        for _ in range(20):
            if not (actions := state.legal_actions()):
                break
            step(state, actions[int(rng.random() * len(actions))])
            done += 1
    return done


def share_of_moves(states: list[pyspiel.State]) -> float:
    """The share of OpenSpiel's steps that are moves. Each drawn card is a step of its own."""
    by_chance = []
    for state in [state.clone() for state in states * 20]:
        for _ in range(20):
            if actions := state.legal_actions():
                by_chance.append(state.is_chance_node())
                state.apply_action(rng.choice(actions))
    return 1 - sum(by_chance) / len(by_chance)


def playouts(states: list[sim.State], policy: str) -> int:
    return len([state.clone().playout(policy) for state in states])


def spiel_playouts(states: list[pyspiel.State]) -> int:
    """OpenSpiel gives Python no playout of its own, so this is the usual loop."""
    for start in states:
        state = start.clone()
        while actions := state.legal_actions():
            state.apply_action(actions[int(rng.random() * len(actions))])
        state.returns()
    return len(states)


def contenders() -> dict[str, Work]:
    games = [raurau_position() for _ in range(POSITIONS)]
    states = [sim.State.from_view(game.view(game.to_move), rng) for game in games]
    eights = pyspiel.load_game("crazy_eights(players=2)")
    theirs = [spiel_position(eights) for _ in range(POSITIONS)]
    share = share_of_moves(theirs)
    noise, shapes = np.random.default_rng(1), [(sim.OBSERVATION_SIZE, 128), (128, 32), (32, 1)]
    weights = [np.float32(noise.normal(0, 0.1, s)) for shape in shapes for s in (shape, shape[1])]
    return {
        "tree search on State": partial(tree_search, games, sim.State.from_view, ITERATIONS),
        "tree search on Game": partial(tree_search, games, GameAsState, ITERATIONS),
        "net search": partial(native_net_search, games, sim.Net(weights)),
        "net search in NumPy": partial(numpy_net_search, games, weights),
        "clones": partial(clones, states),
        "crazy_eights clones": partial(clones, theirs),
        "steps": partial(steps, states, "step"),
        "crazy_eights steps": partial(steps, theirs, "apply_action"),
        "crazy_eights moves": lambda: share * steps(theirs, "apply_action"),
        "careful playouts": partial(playouts, states, "careful"),
        "random playouts": partial(playouts, states, "random"),
        "crazy_eights playouts": partial(spiel_playouts, theirs),
    }


def main() -> None:
    compare(
        contenders(),
        [
            ("tree search on State", "tree search on Game", "target 8"),
            ("net search", "net search in NumPy", "target 10"),
            ("clones", "crazy_eights clones", "target 1"),
            ("steps", "crazy_eights steps", "target 1"),
            ("steps", "crazy_eights moves", "target 1"),
            ("careful playouts", "crazy_eights playouts", "target 1"),
            ("random playouts", "crazy_eights playouts", "target 1"),
        ],
        ROUNDS,
    )


if __name__ == "__main__":
    main()
