"""The engine's speed beside OpenSpiel's, from Python, on one core.

    pip install -e ".[benchmarks]"
    python benchmarks/speed/engine_speed.py

All games are uniformly random and for two players, and the time to deal them counts. The contenders
take turns in short rounds, timed by CPU, so that a busy machine slows them alike.
"""

import random
import statistics
import time
from collections.abc import Callable
from functools import partial

import pyspiel

from raurau import Game, Rules, play
from raurau.house import GreedyBot

ROUNDS = 15
ROUND_SECONDS = 0.1
MID_GAME = 20  # decisions made before a position is cloned or sampled
POSITIONS = 50

Work = Callable[[], int]  # does some work, and says how many operations that was

rng = random.Random(1)
RULES = Rules(players=2)


def raurau_game() -> int:
    game, decisions = Game(RULES, seed=rng.getrandbits(32)), 0
    while not game.is_over:
        game.apply(rng.choice(game.legal_moves()))
        decisions += 1
    return decisions


def spiel_game(rules: pyspiel.Game) -> int:
    state, decisions = rules.new_initial_state(), 0
    while not state.is_terminal():
        # Chance is uniform in both games, so this is also the quickest way through its nodes.
        decisions += not state.is_chance_node()
        state.apply_action(rng.choice(state.legal_actions()))
    return decisions


def raurau_position() -> Game:
    game = Game(RULES, seed=rng.getrandbits(32))
    for _ in range(MID_GAME):
        game.apply(rng.choice(game.legal_moves()))
        if game.is_over:
            return raurau_position()
    return game


def spiel_position(rules: pyspiel.Game) -> pyspiel.State:
    state, decisions = rules.new_initial_state(), 0
    while decisions < MID_GAME or state.is_chance_node():
        decisions += not state.is_chance_node()
        state.apply_action(rng.choice(state.legal_actions()))
        if state.is_terminal():
            return spiel_position(rules)
    return state


def contenders() -> dict[str, Work]:
    gin, eights = pyspiel.load_game("gin_rummy"), pyspiel.load_game("crazy_eights(players=2)")
    games = [raurau_position() for _ in range(POSITIONS)]
    views = [game.view(game.to_move) for game in games]
    states = [spiel_position(gin) for _ in range(POSITIONS)]
    sampler = pyspiel.UniformProbabilitySampler(1, 0.0, 1.0)
    return {
        "decisions": raurau_game,
        "gin_rummy decisions": partial(spiel_game, gin),
        "crazy_eights decisions": partial(spiel_game, eights),
        "clones": lambda: len([game.clone() for game in games]),
        "gin_rummy clones": lambda: len([state.clone() for state in states]),
        "samples": lambda: len([view.sample(rng) for view in views]),
        "first samples of new views": lambda: len([g.view(0).sample(rng) for g in games]),
        "gin_rummy resamples": lambda: len(
            [state.resample_from_infostate(state.current_player(), sampler) for state in states]
        ),
        "views": lambda: len([game.view(0) for game in games]),
        "greedy games by play()": lambda: len(
            play([GreedyBot(), GreedyBot()], games=10, seed=rng.getrandbits(32)).games
        ),
    }


def rate(work: Work) -> float:
    start, done = time.process_time(), 0
    while (spent := time.process_time() - start) < ROUND_SECONDS:
        done += work()
    return done / spent


def compare(works: dict[str, Work], pairs: list[tuple[str, str, str]], count: int) -> None:
    """Print each one's speed over `count` rounds, and then the ratio of each pair."""
    for work in works.values():
        work()  # to warm up
    rounds = [{name: rate(work) for name, work in works.items()} for _ in range(count)]
    for name in works:
        print(f"{name:40}{statistics.median(rates[name] for rates in rounds):12,.0f} a second")
    print()
    for ours, theirs, target in pairs:
        ratio = statistics.median(rates[ours] / rates[theirs] for rates in rounds)
        print(f"{ours + ' / ' + theirs:72}{ratio:7.2f}×  ({target})")


def main() -> None:
    compare(
        contenders(),
        [
            ("decisions", "gin_rummy decisions", "target 5"),
            ("clones", "gin_rummy clones", "target 20"),
            ("samples", "gin_rummy resamples", "target 1"),
            ("first samples of new views", "gin_rummy resamples", "no target"),
            ("decisions", "crazy_eights decisions", "no target"),
        ],
        ROUNDS,
    )


if __name__ == "__main__":
    main()
