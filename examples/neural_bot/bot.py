"""A bot of several files: a small neural network rates each legal move."""

from pathlib import Path

import numpy as np
from features import describe_moves

from raurau import Bot, Move, View

WEIGHTS_FILE = Path(__file__).with_name("weights.npz")


class NeuralBot(Bot):
    def __init__(self) -> None:
        # This runs once for many games, and has its own allowance of time.
        with np.load(WEIGHTS_FILE) as weights:
            self.hidden, self.output = weights["hidden"], weights["output"]

    def choose(self, view: View) -> Move:
        ratings = np.maximum(describe_moves(view) @ self.hidden, 0) @ self.output
        return view.legal_moves[ratings.argmax()]
