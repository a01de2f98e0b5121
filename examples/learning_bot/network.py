"""A small network with one output, and all that it takes to train it."""

from itertools import pairwise

import numpy as np


class Network:
    def __init__(self, weights):
        self.weights = weights  # each layer's matrix, and then its bias
        self.moments = [np.zeros((2, *each.shape), np.float32) for each in weights]

    @staticmethod
    def new(sizes, rng):
        weights = []
        for inputs, outputs in pairwise(sizes):
            weights += [rng.normal(0, inputs**-0.5, (inputs, outputs)), np.zeros(outputs)]
        weights[-2] /= 10  # at first it has no opinions
        return Network([each.astype(np.float32) for each in weights])

    def forward(self, inputs):
        """The input of each layer, and the output for each row."""
        signals = [inputs]
        for matrix, bias in zip(self.weights[:-2:2], self.weights[1:-2:2], strict=True):
            signals.append(np.maximum(signals[-1] @ matrix + bias, 0))
        return signals, (signals[-1] @ self.weights[-2] + self.weights[-1])[:, 0]

    def improve(self, inputs, wanted, rate):
        """Move each row's output the way that is `wanted`, by backpropagation and Adam."""
        signals, wanted, slopes = self.forward(inputs)[0], np.float32(wanted)[:, None], []
        for layer in reversed(range(len(signals))):
            slopes[:0] = signals[layer].T @ wanted, wanted.sum(axis=0)
            if layer:
                wanted = wanted @ self.weights[2 * layer].T * (signals[layer] > 0)
        for weights, slope, (mean, square) in zip(self.weights, slopes, self.moments, strict=True):
            slope += 1e-9  # or the moments of unused weights would fade into slow denormal numbers
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope**2 - square)
            weights += rate * mean / (np.sqrt(square) + 0.01)
