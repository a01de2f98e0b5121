"""Trains a small dense net, in the layout that `sim.Net` takes."""

from itertools import pairwise

import numpy as np


class Network:
    def __init__(self, sizes, rng):
        self.weights = []  # each layer's matrix, and then its bias
        for inputs, units in pairwise(sizes):
            matrix = rng.normal(0, inputs**-0.5, (inputs, units))
            self.weights += [np.float32(matrix), np.zeros(units, np.float32)]
        self.weights[-2] /= 10  # at first it has no opinions
        self.moments = [np.zeros((2, *each.shape), np.float32) for each in self.weights]

    def forward(self, observations):
        """The input of each layer, and the score that it expects for each row."""
        signals = [np.float32(observations)]
        for matrix, bias in zip(self.weights[:-2:2], self.weights[1:-2:2], strict=True):
            signals.append(np.maximum(signals[-1] @ matrix + bias, 0))
        last = signals[-1] @ self.weights[-2] + self.weights[-1]
        return signals, (1 + np.tanh(last[:, 0] / 2)) / 2  # the sigmoid

    def improve(self, observations, targets, rate):
        """Move the expected scores towards the targets, by backpropagation and Adam."""
        signals, expected = self.forward(observations)
        error, slopes = np.float32(targets - expected)[:, None], []
        for layer in reversed(range(len(signals))):
            slopes[:0] = signals[layer].T @ error, error.sum(axis=0)
            if layer:
                error = np.dot(error, self.weights[2 * layer].T) * (signals[layer] > 0)
        for weights, slope, (mean, square) in zip(self.weights, slopes, self.moments, strict=True):
            slope += 1e-9  # or the moments of unused weights would fade into slow denormal numbers
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope**2 - square)
            weights += rate * mean / (np.sqrt(square) + 0.01)
