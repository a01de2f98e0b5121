"""A network that has learned from wins and losses alone. train.py made its weights."""

from pathlib import Path

import numpy as np
from features import describe_actions, describe_games
from network import Network

from raurau import Bot, Move, View, sim


class LearningBot(Bot):
    def __init__(self) -> None:
        with np.load(Path(__file__).with_name("weights.npz")) as file:
            if file["encoding"] != sim.ENCODING_VERSION:
                raise ValueError("these weights are for another encoding: train them again")
            self.actor = Network([file[f"arr_{n}"] for n in range(len(file) - 1)])

    def choose(self, view: View) -> Move:
        seen, actions = sim.observe(view)[None], np.flatnonzero(sim.legal_mask(view))
        inputs = describe_actions(seen, describe_games(seen), [0] * len(actions), actions)
        _, ratings = self.actor.forward(inputs)
        return sim.move_of(actions[ratings.argmax()], view)
