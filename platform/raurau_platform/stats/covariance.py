"""The errors of fitted strengths, and of their differences, for up to ten thousand versions."""

import numpy as np

from raurau_platform.stats.bradley_terry import Flags, Floats, Graph, Indices
from raurau_platform.stats.forfeits import Charged

# Nodes outside the focus that the covariance treats one by one, and groups for the remainder.
SINGLE_NODES = 300
GROUPS = 200


class Covariance:
    """The sandwich covariance of strengths, with the `fixed` nodes held still.

    Each connected part of the graph needs a fixed node. `information` is each edge's curvature of
    the likelihood and `spread` its measured variance. A dense matrix over ten thousand nodes would
    take minutes and gigabytes, so most nodes outside the `focus` share the row of their group, and
    each adds only a variance of its own.
    """

    def __init__(
        self, graph: Graph, information: Floats, spread: Floats, fixed: Flags, focus: Flags
    ) -> None:
        known = np.maximum(graph.degrees(information), 1e-9)
        self._focus = focus
        self._rows = _group_nodes(graph, information, known, fixed, focus)
        grouped = Graph(self._rows.max() + 1, self._rows[graph.first], self._rows[graph.second])
        # Row 0 is that of the fixed nodes, and stays zero.
        bread = np.linalg.inv(grouped.laplacian(information)[1:, 1:])
        self._matrix = np.pad(bread @ grouped.laplacian(spread)[1:, 1:] @ bread, (1, 0))

        members = np.bincount(self._rows)[self._rows]
        own = ~fixed * graph.degrees(spread) / known**2
        self.variances: Floats = self._matrix.diagonal()[self._rows] + own * (1 - 1 / members)

    def charge(self, charged: Charged) -> None:
        """Give each node that forfeited a new row, which is the mean of its opponents' rows.

        Only those in the focus get a column too, since nothing is compared with the others.
        """
        nodes = charged.nodes[np.argsort(~self._focus[charged.nodes], kind="stable")]
        old_rows, in_focus = len(self._matrix), np.arange(self._focus[nodes].sum())
        index = np.zeros(len(self._rows), np.intp)
        index[nodes] = np.arange(len(nodes))
        means = np.zeros((len(nodes), old_rows))
        cells = index[charged.graph.first], self._rows[charged.graph.second]
        np.add.at(means, cells, charged.weights)

        with_old = means @ self._matrix
        with_new = with_old @ means[in_focus].T
        with_new[in_focus, in_focus] += charged.variances[nodes[in_focus]]
        self._matrix = np.block([[self._matrix, with_old[in_focus].T], [with_old, with_new]])
        self.variances[nodes] = np.einsum("ij,ij->i", with_old, means) + charged.variances[nodes]
        self._rows[nodes] = old_rows + index[nodes]

    def against(self, node: int, others: Indices) -> Floats:
        """The variance of the difference between a node and each of some nodes in the focus."""
        shared = self._matrix[self._rows[node]][self._rows[others]]
        return _not_negative(self.variances[node] + self.variances[others] - 2 * shared)

    def against_mean(self, weights: Floats) -> Floats:
        """The variance of each node's difference from a weighted mean of the focus."""
        columns = self._matrix.shape[1]
        shares = np.bincount(self._rows, weights, columns)[:columns] / weights.sum()
        shared = self._matrix @ shares
        return _not_negative(self.variances + shares @ shared[:columns] - 2 * shared[self._rows])


def _not_negative(variances: Floats) -> Floats:
    """Clip variances at zero, since rounding can take them just below it."""
    return np.maximum(variances, 0)


def _group_nodes(
    graph: Graph, information: Floats, known: Floats, fixed: Flags, focus: Flags
) -> Indices:
    """Give row 0 to the fixed nodes, and a row each to the focus and those that it leans on most.

    The others are grouped in order, so versions of one era share a row.
    """
    share = focus / known
    leaning = graph.degrees((information * (share[graph.first] + share[graph.second])) ** 2)
    others = np.flatnonzero(~focus & ~fixed)
    grouped = np.sort(others[np.argsort(-leaning[others], kind="stable")[SINGLE_NODES:]])

    labels = np.where(fixed, -1, np.arange(graph.size))
    labels[grouped] = graph.size + np.arange(len(grouped)) * GROUPS // max(len(grouped), 1)
    return np.unique(labels, return_inverse=True)[1]
