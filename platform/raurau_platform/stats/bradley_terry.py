"""The Bradley-Terry model on a sparse graph: fitting the strengths.

Nodes are numbered from 0 and strengths are in log-odds. docs/ratings.md explains the method.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Flags = NDArray[np.bool_]

MAX_NEWTON_STEPS = 100
STRENGTH_TOLERANCE = 1e-5  # 0.002 Elo


@dataclass(frozen=True)
class Graph:
    """Edge e joins the nodes `first[e]` and `second[e]`."""

    size: int
    first: Indices
    second: Indices

    def differences(self, values: Floats) -> Floats:
        return values[self.first] - values[self.second]

    def degrees(self, weights: Floats) -> Floats:
        """Each node's sum of the weights of its edges."""
        return self._sum(self.first, weights) + self._sum(self.second, weights)

    def balances(self, flows: Floats) -> Floats:
        """Each node's sum of flows, which count for an edge's first node and against its second."""
        return self._sum(self.first, flows) - self._sum(self.second, flows)

    def laplacian(self, weights: Floats) -> Floats:
        matrix = np.zeros((self.size, self.size))
        np.subtract.at(matrix, (self.first, self.second), weights)
        np.subtract.at(matrix, (self.second, self.first), weights)
        matrix[np.diag_indices(self.size)] += self.degrees(weights)
        return matrix

    def components(self) -> Indices:
        """For each node, the lowest node that it has a path to."""
        roots = np.arange(self.size)
        while True:
            lowest = np.minimum(roots[self.first], roots[self.second])
            joined = roots.copy()
            np.minimum.at(joined, roots[self.first], lowest)
            np.minimum.at(joined, roots[self.second], lowest)
            joined = joined[joined]
            if np.array_equal(joined, roots):
                return roots
            roots = joined

    def _sum(self, nodes: Indices, weights: Floats) -> Floats:
        return np.bincount(nodes, weights, self.size).astype(np.float64, copy=False)


def win_chances(graph: Graph, strengths: Floats) -> Floats:
    """The chance that each edge's first node beats its second."""
    chances: Floats = (1 + np.tanh(graph.differences(strengths) / 2)) / 2
    return chances


def fit_strengths(graph: Graph, games: Floats, points: Floats) -> Floats:
    """The likeliest strengths, up to a constant per component. Needs 0 < points < games."""
    strengths = np.zeros(graph.size)
    for _ in range(MAX_NEWTON_STEPS):
        chances = win_chances(graph, strengths)
        gradient = graph.balances(points - games * chances)
        step = _solve_laplacian(graph, games * chances * (1 - chances), gradient)
        largest = np.abs(graph.differences(step)).max(initial=0)
        # A Newton step that changes no log-odds by more than 1 always raises the likelihood.
        strengths += step / max(largest, 1)
        if largest < STRENGTH_TOLERANCE:
            break
    return strengths


def _solve_laplacian(graph: Graph, weights: Floats, target: Floats) -> Floats:
    """Solve for a Newton step by conjugate gradients, which need no memory beyond the edges."""
    degrees = graph.degrees(weights) + 1e-6
    damping = degrees * 1e-9  # A Laplacian is singular: all strengths may shift together.
    solution = np.zeros(graph.size)
    residual = target.copy()
    direction = residual / degrees
    error = float(residual @ direction)
    goal = max(error * 1e-4, 1e-20)
    for _ in range(2 * graph.size):
        if error <= goal:
            break
        image = graph.balances(weights * graph.differences(direction)) + damping * direction
        length = error / (direction @ image)
        solution += length * direction
        residual -= length * image
        scaled = residual / degrees
        previous, error = error, float(residual @ scaled)
        direction = scaled + error / previous * direction
    return solution
