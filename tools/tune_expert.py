"""Tune house:expert by self-play, and write its weights into the package.

    python tools/tune_expert.py duel --rounds 60
    python tools/tune_expert.py table --rounds 40

It starts from the present weights. In training, every seat picks its plan at random, the better
ones more often. After each round of games, a regression finds which features made a choice turn
out better than expected, and the weights take a step that way (the natural policy gradient).

A released expert must keep its weights, or its rating would no longer describe it. Deals come from
seeds that begin with "tune", which no benchmark uses.
"""

import argparse
import math
import random
from pathlib import Path

import numpy as np

from raurau import Game, Move, Result, Rules, View
from raurau.house import expert, expert_weights

PLAYERS = {"duel": 2, "table": 4}
LOOK_AHEAD = 0.7  # how much a choice is judged by the result, and not by the next estimate
LARGEST_HAND = 9  # larger ones count alike in the estimate of a position

# For one seat in one game, at each choice: the position's features, then the chosen plan's
# features less the mean of all plans.
Trace = list[tuple[np.ndarray, np.ndarray]]


def pick(view: View, weights: np.ndarray, rng: random.Random, trace: Trace) -> Move:
    moves, rows = zip(*expert.plans(view), strict=True)
    features = np.array(rows, dtype=float)
    worth = features @ weights
    chances = np.exp(worth - worth.max())
    chances /= chances.sum()
    (chosen,) = rng.choices(range(len(moves)), chances.tolist())
    mean = chances @ features
    trace.append((np.concatenate([mean, standing(view)]), features[chosen] - mean))
    return moves[chosen]


def standing(view: View) -> list[float]:
    """Who is ahead, which the plans' features need not tell."""
    others = sorted(size for seat, size in enumerate(view.hand_sizes) if seat != view.seat)
    sizes = [min(size, LARGEST_HAND) for size in (len(view.hand), *others)]
    marks = [float(size == mark) for size in sizes for mark in range(LARGEST_HAND + 1)]
    leads = [math.tanh(math.log((size + 1) / (sizes[0] + 1))) for size in sizes[1:]]
    return [*marks, *leads, view.maumau_done]


def self_play(players: int, weights: np.ndarray, seed: str) -> list[tuple[Trace, float]]:
    game, rng = Game(Rules(players=players), seed), random.Random(seed)
    traces: list[Trace] = [[] for _ in range(players)]
    duellist = expert.ExpertBot()
    while (seat := game.to_move) is not None:
        view = game.view(seat)
        if len(view.legal_moves) == 1 or (players > 2 and expert.is_duel(view)):
            game.apply(duellist.choose(view))
        else:
            game.apply(pick(view, weights, rng, traces[seat]))
    places = tuple(game.places())
    return [(trace, Result(seat, places).score) for seat, trace in enumerate(traces) if trace]


def regress(inputs: np.ndarray, targets: np.ndarray, damping: float) -> np.ndarray:
    return np.linalg.solve(
        inputs.T @ inputs + damping * np.eye(inputs.shape[1]), inputs.T @ targets
    )


def gradient(results: list[tuple[Trace, float]]) -> np.ndarray:
    positions = np.array([position for trace, _ in results for position, _ in trace])
    choices = np.array([choice for trace, _ in results for _, choice in trace])
    scores = np.array([score for trace, score in results for _ in trace])
    estimates = (positions @ regress(positions, scores, 1.0)).tolist()
    surprises = []
    for trace, score in reversed(results):
        outcome = score
        for _ in trace:
            estimate = estimates.pop()
            surprises.append(outcome - estimate)
            outcome = LOOK_AHEAD * outcome + (1 - LOOK_AHEAD) * estimate
    return regress(choices, np.array(surprises[::-1]), 10.0)


def save(column: int, weights: np.ndarray) -> None:
    lines = ['"""house:expert\'s weights. tools/tune_expert.py writes this file."""', ""]
    lines += ["# Each feature's weight with two players left, and with more.", "WEIGHTS = {"]
    for (name, old), new in zip(expert_weights.WEIGHTS.items(), weights, strict=True):
        duel, table = (old[0], new) if column else (new, old[1])
        lines.append(f'    "{name}": ({duel:.2f}, {table:.2f}),')
    Path(expert_weights.__file__).write_text("\n".join([*lines, "}", ""]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("size", choices=PLAYERS)
    parser.add_argument("--rounds", type=int, default=40)
    parser.add_argument("--games", type=int, default=500, help="in each round")
    parser.add_argument("--step", type=float, default=10.0)
    parser.add_argument("--seed", default="0")
    args = parser.parse_args()
    column = list(PLAYERS).index(args.size)
    weights = np.array([pair[column] for pair in expert_weights.WEIGHTS.values()], dtype=float)
    for number in range(args.rounds):
        seeds = (f"tune/{args.seed}/{number}/{game}" for game in range(args.games))
        results = [r for seed in seeds for r in self_play(PLAYERS[args.size], weights, seed)]
        weights += args.step * gradient(results)
        print(f"round {number + 1} of {args.rounds}", end="\r", flush=True)
    save(column, weights)


if __name__ == "__main__":
    main()
