"""Trains a bot by self-play with NumPy alone, and writes a folder that can be uploaded.

    python train.py --minutes 10 --out my_bot

A net learns which score to expect from an afterstate: what a seat sees just after its own move.
It plays both seats, and always makes the move that it values most. Each value is then drawn
towards the values that followed it, and in the end the game's score. That is TD(lambda).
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
from network import Network

from raurau import Bot, Rules, play, sim

GAMES, MOVES = 512, 32  # a lesson is so many moves in each of so many games
HIDDEN = (128, 32)
RATE = 0.0012  # it falls to 0 as the time runs out, and so does the next
RANDOM_MOVES = 0.03
TRACE = 0.7  # lambda: how much a target relies on what happened later, and not on the next value
ROWS, REPEATS = 512, 2  # the net learns from so many afterstates at once, and from each so often
LAST_TURN = 199  # of a duel
MOST_TESTS = 10


def self_play(net, batch, rng, random_moves):
    """Make some moves in every game. Gives each step's movers, afterstates, and games that end."""
    for _ in range(MOVES):
        explores = rng.random(GAMES) < random_moves
        actions = np.where(explores, batch.house_actions("random"), batch.house_actions(net))
        movers, seen = batch.to_move, batch.afterstates(actions, encoding=2).observations
        at_the_limit = batch.turns == LAST_TURN
        rewards, done = batch.step(actions)
        scores = (1 + rewards) / 2
        scores[at_the_limit] = 0  # a loss for both, or they would learn to hoard cards for ever
        yield movers, seen, done, scores


def examples_of(steps, net):
    """Each afterstate with the value that it should have, worked out from the last step back."""
    games, observations, targets = np.arange(GAMES), [], []
    later = np.full((GAMES, 2), np.nan)  # what each seat went on to expect, where that is known
    for movers, seen, done, scores in reversed(steps):
        later[done] = scores[done]
        target, value = later[games, movers], net(seen)
        known = ~np.isnan(target)
        observations.append(seen[known])
        targets.append(target[known])
        later[games, movers] = np.where(known, TRACE * target + (1 - TRACE) * value, value)
    return np.concatenate(observations), np.concatenate(targets)


def lesson(network, batch, rng, pace):
    net = sim.Net(network.weights)
    observations, targets = examples_of([*self_play(net, batch, rng, RANDOM_MOVES * pace)], net)
    for _ in range(REPEATS):
        for rows in np.array_split(rng.permutation(len(targets)), len(targets) // ROWS):
            network.improve(observations[rows], targets[rows], RATE * pace)


class NetAlone(Bot):
    """Plays by the net with no search, which makes tests quick."""

    def __init__(self, weights):
        self.net = sim.Net(weights)

    def choose(self, view):
        scores = self.net.scores(view)
        return max(scores, key=scores.get)


def train(seconds, seed, against, test_games):
    """The net's weights, and its scores along the way. The seconds are those of one core."""
    rng, batch = np.random.default_rng(seed), sim.Batch(Rules(players=2), GAMES, seed)
    network = Network((sim.SUMMARY_SIZE, *HIDDEN, 1), rng)

    def test(games):
        return play([NetAlone(network.weights), against], games, seed="test").scores()[0]

    test(1)  # now, so that a bad opponent costs no training
    tests = max(1, min(round(seconds / 60), MOST_TESTS))  # more would leave no time to train
    began, curve, shown = time.process_time(), [], None
    while len(curve) < tests:
        progress = min((time.process_time() - began) / seconds, 1)
        lesson(network, batch, rng, pace=1 - progress)
        if progress >= (len(curve) + 1) / tests:
            curve.append(test(test_games))
        score = f"{curve[-1]:.1%} against {against}" if curve else ""
        if (bar := f"[{'#' * int(30 * progress):30}] {progress:4.0%}  {score}") != shown:
            print(f"\r{(shown := bar)} ", end="", flush=True)
    print()
    return network.weights, curve


def write_folder(folder, weights, curve, minutes, against):
    if folder.resolve() != Path(__file__).parent.resolve():
        shutil.copy(Path(__file__).with_name("bot.py"), folder)
    unfinished = folder / ".unfinished.npz"  # so that a kill or a full disk spares the old weights
    np.savez(unfinished, *weights)
    unfinished.replace(folder / "weights.npz")
    rows = [
        f"{minutes * test / len(curve):7.2f}  {score:5.1%}  {'#' * round(60 * score)}"
        for test, score in enumerate(curve, 1)
    ]
    chart = "\n".join([f"minutes  score against {against}, before any search", *rows])
    (folder / "learning-curve.txt").write_text(f"{chart}\n", "utf-8")
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    command = join(["raurau", "play", str(folder), against])
    print(f"{chart}\nThe bot is in {folder}. Try: {command}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--out", type=Path, default="trained_bot")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--against", default="house:expert", metavar="BOT", help="the yardstick")
    parser.add_argument("--test-games", type=int, default=200, help="for each point of the curve")
    args = parser.parse_args()
    if not (args.minutes > 0 and args.test_games > 0):
        parser.error("--minutes and --test-games must be more than 0")
    args.out.mkdir(parents=True, exist_ok=True)  # now, so that a bad path costs no training
    trained = train(60 * args.minutes, args.seed, args.against, args.test_games)
    write_folder(args.out, *trained, args.minutes, args.against)
