"""Searches with a net that has learned by playing itself. train.py made its weights."""

import time
from pathlib import Path

import numpy as np

from raurau import Bot, Move, View, sim

CANDIDATES = 3  # the net's best moves are searched,
MARGIN = 0.06  # as far as it expects them to score within this much of the best
TURNS = 2  # a playout is cut short after so many turns, and the net scores it
SAMPLES = 4, 32  # for each move: in one round, and at most
TRUST = 4  # the net's first opinion counts as so many samples
SHARE_OF_CLOCK = 0.04


class LearningBot(Bot):
    def __init__(self) -> None:
        with np.load(Path(__file__).with_name("weights.npz")) as file:
            self.net = sim.Net(file.values())

    def choose(self, view: View) -> Move:
        if len(view.legal_moves) == 1:
            return view.legal_moves[0]
        if view.rules.players > 2 or view.rules.decks > 1:  # the net knows duels with one deck
            playouts = 4000 * min(view.time_left, 0.25) / len(view.legal_moves)
            scores = sim.playouts(view, n=1 + int(playouts), seed=self.rng)
            return max(scores, key=scores.get)
        deadline = time.process_time() + SHARE_OF_CLOCK * view.time_left
        values = self.net.scores(view)
        best = sorted(values, key=values.get, reverse=True)[:CANDIDATES]
        moves = [move for move in best if values[move] >= values[best[0]] - MARGIN]
        totals = {move: TRUST * values[move] for move in moves}
        step, most = SAMPLES
        for _ in range(0, most, step):
            if len(moves) == 1 or time.process_time() > deadline:
                break
            scores = sim.playouts(view, moves, step, self.net, self.rng, turns=TURNS)
            for move in moves:
                totals[move] += step * scores[move]
        return max(moves, key=totals.get)
