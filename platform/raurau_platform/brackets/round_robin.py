"""A round robin's results as arrays, since the largest has over 100,000 matches."""

from dataclasses import dataclass
from itertools import chain

import numpy as np

from raurau_platform.brackets.formats import Fixture
from raurau_platform.brackets.schedule import Schedule
from raurau_platform.stats.bradley_terry import Floats, Graph


@dataclass(frozen=True)
class RoundRobinResults:
    """The matches that count, in the schedule's order, as the edges of a graph of entries."""

    fixtures: list[Fixture]
    graph: Graph
    won: Floats
    lost: Floats

    @staticmethod
    def of(schedule: Schedule) -> "RoundRobinResults":
        contest, fixtures = schedule.contest, schedule.played
        if out := contest.out:
            fixtures = [f for f in fixtures if f.first not in out and f.second not in out]
        _, first, second, _ = np.fromiter(chain.from_iterable(fixtures), np.intp).reshape(-1, 4).T
        won = np.fromiter(map(contest.results.__getitem__, fixtures), np.float64)
        graph = Graph(contest.entries + 1, first, second)
        return RoundRobinResults(fixtures, graph, won, contest.format.games - won)

    def totals(self, of_first: Floats, of_second: Floats) -> list[float]:
        """Sum a value by entry, given its value in each match for the first and second entry."""
        size = self.graph.size
        sums = np.bincount(self.graph.first, of_first, size).astype(np.float64)
        totals: list[float] = (sums + np.bincount(self.graph.second, of_second, size)).tolist()
        return totals
