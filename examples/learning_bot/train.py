"""Trains a bot against house:careful with NumPy alone, and writes a folder that can be uploaded.

    python train.py --minutes 10 --out my_bot

It is an actor-critic: one network rates each legal action, and another forecasts the game's reward.
Actions after which the forecast rises are made likelier.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # matrices this small gain nothing from more cores

import argparse
import shlex
import shutil
import subprocess
import time
from pathlib import Path

import numpy as np
from features import describe_actions, describe_games
from network import Network

from raurau import Rules, sim

GAMES, MOVES = 256, 12  # a lesson is so many moves in each of so many games
HIDDEN = (48, 24)
RATE = 0.003
TRACE = 0.8  # how much of a later surprise is credited to the move before
CURIOSITY = 0.03  # the reward for keeping several actions likely, which fades with the rate
TESTS = 20


def act(actor, batch, ours, seen, described, noise):
    """Step every game: by the actor where it is `ours`, and as house:careful in the rest.

    It also gives what learning needs of each legal action: its game, its inputs, and the slopes
    of the chosen action's log chance and of the entropy. `noise` draws the choices.
    """
    games, actions = np.divmod(np.flatnonzero(batch.legal_mask() & ours[:, None]), len(sim.ACTIONS))
    inputs = describe_actions(seen, described, games, actions)

    def in_its_game(combine, values):
        combined = np.full(len(batch), -np.inf if combine is np.maximum else 0.0)
        combine.at(combined, games, np.float64(values))
        return combined[games]

    ratings = actor.forward(inputs)[1]
    ratings = ratings - in_its_game(np.maximum, ratings)
    logs = ratings - np.log(in_its_game(np.add, np.exp(ratings)))
    noisy, chances = logs + noise(size=len(logs)), np.exp(logs)
    chosen = noisy == in_its_game(np.maximum, noisy)
    entropy_slope = chances * (in_its_game(np.add, chances * logs) - logs)
    moves = batch.house_actions("careful")
    moves[games[chosen]] = actions[chosen]
    return batch.step(moves), (games, inputs, chosen - chances, entropy_slope)


def lesson(actor, critic, batch, rng, pace):
    """Play a few moves in every game, and learn from how the critic's forecasts changed."""
    rows, steps, for_actor, for_critic = np.arange(GAMES), [], [], []
    seats = rows % 2
    for _ in range(MOVES):
        described = describe_games(seen := batch.observe(seats))
        ours = batch.to_move == seats
        steps.append((described, *act(actor, batch, ours, seen, described, rng.gumbel)))
    later = critic.forward(describe_games(batch.observe(seats)))[1]
    for described, (rewards, done), (games, inputs, log_slope, entropy_slope) in reversed(steps):
        forecast = critic.forward(described)[1]
        surprise = np.where(done, rewards[rows, seats], later) - forecast
        for_actor.append((inputs, surprise[games] * log_slope + CURIOSITY * pace * entropy_slope))
        for_critic.append((described, surprise))
        later = forecast + TRACE * surprise
    for network, examples in ((actor, for_actor), (critic, for_critic)):
        network.improve(*map(np.concatenate, zip(*examples, strict=True)), RATE * pace)


def score_against_careful(actor, games):
    batch = sim.Batch(Rules(players=2), games, seed="test")
    seats, going, total = np.arange(games) % 2, np.ones(games, bool), 0.0
    while going.any():
        seen, ours = batch.observe(seats), going & (batch.to_move == seats)
        (rewards, done), _ = act(actor, batch, ours, seen, describe_games(seen), lambda size: 0)
        total += rewards[going, seats[going]].sum()
        going &= ~done  # only each row's first game counts, or short games would count more
    return (1 + total / games) / 2


def train(seconds, seed, test_games):
    """The actor, and its scores along the way. The seconds are those of one core."""
    rng, batch = np.random.default_rng(seed), sim.Batch(Rules(players=2), GAMES, seed)
    described = describe_games(seen := batch.observe())
    inputs = describe_actions(seen, described, [0], [0]), described
    actor, critic = (Network.new((each.shape[1], *HIDDEN, 1), rng) for each in inputs)
    began, curve, shown = time.process_time(), [], None
    while len(curve) < TESTS:
        progress = min((time.process_time() - began) / seconds, 1)
        lesson(actor, critic, batch, rng, pace=1 - progress)
        if progress >= (len(curve) + 1) / TESTS:
            curve.append(score_against_careful(actor, test_games))
        score = f"{curve[-1]:.1%} against house:careful" if curve else ""
        if (bar := f"[{'#' * int(30 * progress):30}] {progress:4.0%}  {score}") != shown:
            print(f"\r{(shown := bar)} ", end="", flush=True)
    print()
    return actor, curve


def write_folder(folder, actor, curve, minutes):
    if folder.resolve() != Path(__file__).parent.resolve():
        for name in ("bot.py", "features.py", "network.py"):
            shutil.copy(Path(__file__).with_name(name), folder)
    np.savez(folder / "weights.npz", *actor.weights, encoding=sim.ENCODING_VERSION)
    rows = [
        f"{minutes * test / TESTS:7.2f}  {score:5.1%}  {'#' * round(100 * score)}"
        for test, score in enumerate(curve, 1)
    ]
    chart = "\n".join(["minutes  score against house:careful", *rows])
    (folder / "learning-curve.txt").write_text(f"{chart}\n")
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    command = join(["raurau", "play", str(folder), "house:careful"])
    print(f"{chart}\nThe bot is in {folder}. Try: {command}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--out", type=Path, default="trained_bot")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--test-games", type=int, default=2000, help="for each point of the curve")
    args = parser.parse_args()
    if not (args.minutes > 0 and args.test_games > 0):
        parser.error("--minutes and --test-games must be more than 0")
    args.out.mkdir(parents=True, exist_ok=True)  # now, so that a bad path costs no training
    write_folder(args.out, *train(60 * args.minutes, args.seed, args.test_games), args.minutes)
