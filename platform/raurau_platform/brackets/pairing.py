"""Who meets whom in one round. `None` for an opponent is a bye."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import count

Pair = tuple[int, int | None]


def round_robin(entries: int) -> Iterator[list[tuple[int, int]]]:
    """Each round's pairs, by the circle method: all but entry 1 rotate. The top two meet last."""
    circle = list(range(2, entries + 1 + entries % 2))
    for _ in circle:
        seats = [1, *circle]
        pairs = (sorted((seats[n], seats[-1 - n])) for n in range(len(seats) // 2))
        yield sorted((first, second) for first, second in pairs if second <= entries)
        circle.insert(0, circle.pop())


def bracket(entries: int) -> list[int | None]:
    """The first round's lines from top to bottom. The top seeds meet last, and get the byes."""
    lines = [1]
    while len(lines) < entries:
        lines = [number for line in lines for number in (line, 2 * len(lines) + 1 - line)]
    return [number if number <= entries else None for number in lines]


def swiss(
    points: Mapping[int, float], met: Mapping[int, Collection[int]], byes: Mapping[int, int]
) -> list[Pair]:
    """Pair the entries in `points`, with as few rematches as there can be.

    A bye goes to the lowest entry that has had the fewest, unless that alone forces a rematch.
    """
    order = tuple(sorted(points, key=lambda entry: (-points[entry], entry)))
    fewest = min((byes[entry] for entry in order), default=0)
    resting = [e for e in reversed(order) if byes[e] == fewest] if len(order) % 2 else [None]
    search = _Search(points, met)
    for rematches in count():
        for bye in resting:
            pairs = search.pair(tuple(entry for entry in order if entry != bye), rematches)
            if pairs is not None:
                return [*pairs, (bye, None)] if bye else pairs
    raise AssertionError("any field can be paired, given enough rematches")


class _Search:
    """Finds a Swiss round's pairs by backtracking, from the leader down. It caches dead ends."""

    def __init__(self, points: Mapping[int, float], met: Mapping[int, Collection[int]]) -> None:
        self._points, self._met = points, met
        self._dead_ends: set[tuple[tuple[int, ...], int]] = set()

    def pair(self, pool: tuple[int, ...], rematches: int) -> list[Pair] | None:
        if rematches < 0 or (pool, rematches) in self._dead_ends:
            return None
        if not pool:
            return []
        top, *rest = pool
        for rival in self._by_preference(top, rest):
            others = tuple(entry for entry in rest if entry != rival)
            pairs = self.pair(others, rematches - (rival in self._met[top]))
            if pairs is not None:
                return [(min(top, rival), max(top, rival)), *pairs]
        self._dead_ends.add((pool, rematches))
        return None

    def _by_preference(self, top: int, rest: Sequence[int]) -> list[int]:
        """The opponents for `top`, best first.

        Among those level on points, the upper half meets the lower half. Then come the rest.
        """
        level = [entry for entry in rest if self._points[entry] == self._points[top]]
        middle = (len(level) - 1) // 2
        return [*level[middle:], *reversed(level[:middle]), *rest[len(level) :]]
