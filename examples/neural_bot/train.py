"""Writes weights.npz: the network learns to choose as house:expert does. It takes under a minute.

python train.py
"""

import argparse
from pathlib import Path

import numpy as np
from features import describe_moves

from raurau import Game, Rules
from raurau.house import ExpertBot

NEURONS = 32
PASSES = 8
STEP = 0.01

Lesson = tuple[np.ndarray, int]  # the moves' features, and which of the moves the teacher chose


def watch(games: int) -> list[Lesson]:
    teacher, lessons = ExpertBot(), []
    for number in range(games):
        game = Game(Rules(players=2), seed=f"train/{number}")
        while not game.is_over:
            view = game.view(game.to_move)
            move = teacher.choose(view)
            if len(view.legal_moves) > 1:
                lessons.append((describe_moves(view), view.legal_moves.index(move)))
            game.apply(move)
    return lessons


def learn(lessons: list[Lesson]) -> tuple[np.ndarray, np.ndarray]:
    """Gradient descent that makes the teacher's move likelier, under a softmax of the ratings."""
    rng = np.random.default_rng(0)
    hidden = rng.normal(0, 0.2, (lessons[0][0].shape[1], NEURONS))
    output = rng.normal(0, 0.2, NEURONS)
    for done in range(PASSES):
        step, agreed = STEP / (1 + done), 0
        for number in rng.permutation(len(lessons)):
            features, chosen = lessons[number]
            activity = np.maximum(features @ hidden, 0)
            ratings = activity @ output
            error = np.exp(ratings - ratings.max())
            error /= error.sum()
            error[chosen] -= 1
            hidden -= step * features.T @ (np.outer(error, output) * (activity > 0))
            output -= step * error @ activity
            agreed += ratings.argmax() == chosen
        print(f"pass {done + 1}: agrees with the teacher on {agreed / len(lessons):.0%} of moves")
    return hidden, output


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--games", type=int, default=1000)
    parser.add_argument("--out", type=Path, default=Path(__file__).with_name("weights.npz"))
    args = parser.parse_args()
    hidden, output = learn(watch(args.games))
    # Written under another name first, so that a kill or a full disk spares the old weights.
    unfinished = args.out.with_name(".unfinished.npz")
    np.savez(unfinished, hidden=hidden, output=output)
    unfinished.replace(args.out)
