"""The simulator's speed beside the Python engine's and other libraries', on one core.

    pip install -e ".[benchmarks]"
    python benchmarks/speed/simulator_speed.py

Games are for two players with one deck, unless named otherwise. The contenders take turns in
short rounds, timed by CPU.
"""

import random
from functools import partial

import numpy as np
import pyspiel
import rlcard
from engine_speed import Work, compare

from raurau import Game, Rules, View, sim
from raurau.house import BOTS

ROUNDS = 15
POLICIES = ("random", "greedy", "careful")
SIZES = (16, 64, 256, 1024)
RULES = Rules(players=2)

rng = random.Random(1)
TABLES = {"8 seats, 2 decks": Rules(players=8, decks=2), "2 seats, 4 decks": Rules(decks=4)}
DEALS = {rules: [Game(rules, seed) for seed in range(100)] for rules in (RULES, *TABLES.values())}


def fresh_view(rules: Rules) -> View:
    """A new object, so that reading its history counts each time."""
    return rng.choice(DEALS[rules]).view(0)


def native_playouts(policy: str, rules: Rules = RULES) -> int:
    return 1000 * len(sim.playouts(fresh_view(rules), n=1000, policy=policy, seed=rng))


def python_playouts(policy: str, rules: Rules = RULES) -> int:
    """The random policy needs no view, and is spared the making of one."""
    view, bot = fresh_view(rules), BOTS[policy]()
    sample = view.sample(rng)
    for move in view.legal_moves:
        game = sample.clone()
        game.apply(move)
        while not game.is_over:
            if policy == "random":
                game.apply(rng.choice(game.legal_moves()))
            else:
                game.apply(bot.choose(game.view(game.to_move)))
    return len(view.legal_moves)


def batch_steps(batch: sim.Batch) -> int:
    batch.observe(), batch.legal_mask()
    batch.step(batch.house_actions("random"))
    return len(batch)


def batch_steps_chosen_in_numpy(batch: sim.Batch, noise: np.random.Generator) -> int:
    batch.observe()
    games, actions = np.divmod(np.flatnonzero(batch.legal_mask()), len(sim.ACTIONS))
    counts = np.bincount(games)
    batch.step(actions[counts.cumsum() - 1 - noise.integers(counts)])
    return len(batch)


def spiel_steps(rules: pyspiel.Game) -> int:
    state, steps = rules.new_initial_state(), 0
    while not state.is_terminal():
        if not state.is_chance_node():
            state.observation_tensor(), state.legal_actions_mask()
            steps += 1
        state.apply_action(rng.choice(state.legal_actions()))
    return steps


def rlcard_steps(env) -> int:
    (state, _), steps = env.reset(), 0
    while not env.is_over():
        state, _ = env.step(rng.choice(list(state["legal_actions"])))
        steps += 1
    return steps


def contenders() -> dict[str, Work]:
    works: dict[str, Work] = {}
    for policy in POLICIES:
        works[f"{policy} playouts"] = partial(native_playouts, policy)
        works[f"{policy} playouts in Python"] = partial(python_playouts, policy)
    for table, rules in TABLES.items():
        works[f"{table}: playouts"] = partial(native_playouts, "careful", rules)
        works[f"{table}: playouts in Python"] = partial(python_playouts, "careful", rules)
    for size in SIZES:
        works[f"Batch of {size}"] = partial(batch_steps, sim.Batch(RULES, size, seed=1))
    works["Batch of 1024, chosen in NumPy"] = partial(
        batch_steps_chosen_in_numpy, sim.Batch(RULES, 1024, seed=1), np.random.default_rng(1)
    )
    works["crazy_eights"] = partial(spiel_steps, pyspiel.load_game("crazy_eights(players=2)"))
    works["RLCard's UNO"] = partial(rlcard_steps, rlcard.make("uno", {"seed": 1}))
    return works


def main() -> None:
    works = contenders()
    pairs = [(f"{p} playouts", f"{p} playouts in Python", "target 50") for p in POLICIES]
    pairs += [(f"{t}: playouts", f"{t}: playouts in Python", "target 100") for t in TABLES]
    pairs += [(name, "crazy_eights", "target 2") for name in works if name.startswith("Batch")]
    compare(works, [*pairs, ("Batch of 1024", "RLCard's UNO", "no target")], ROUNDS)


if __name__ == "__main__":
    main()
