"""A score with its interval."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from raurau import GameRecord
from raurau.bot import score_of
from raurau_platform.stats.deals import count_deals, score_variance
from raurau_platform.stats.elo import Z_95, lead_of

# What a bot got, from 0 to 1, in each game of a deal.
Points = tuple[float, ...]


@dataclass(frozen=True)
class Score:
    games: int
    mean: float
    variance: float
    """Of the mean."""

    @staticmethod
    def of(deals: Sequence[Points], players: int = 2) -> "Score":
        counts = count_deals(deals)
        games = sum(deal.games * count for deal, count in counts.items())
        mean = sum(deal.score * count for deal, count in counts.items()) / games
        return Score(games, mean, score_variance(counts, players) / games**2)

    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval, for as many independent games as would give this variance."""
        mean = self._inside(self.mean)
        weight = Z_95**2 * self.variance / (mean * (1 - mean))
        middle = self.mean + weight / 2
        reach = math.sqrt(weight * self.mean * (1 - self.mean) + weight**2 / 4)
        low, high = (middle - reach) / (1 + weight), (middle + reach) / (1 + weight)
        return max(0.0, min(low, self.mean)), min(1.0, max(high, self.mean))

    def elo(self) -> tuple[float, float, float]:
        """The lead in Elo, then the two ends of its interval. All are finite."""
        elo, low, high = (lead_of(self._inside(share)) for share in (self.mean, *self.interval()))
        return elo, low, high

    def _inside(self, share: float) -> float:
        """Count a clean sweep as if half a game more had gone the other way."""
        margin = 0.5 / (self.games + 1)
        return min(max(share, margin), 1 - margin)


def points_by_deal(games: Iterable[GameRecord], player: int) -> list[Points]:
    deals = defaultdict(list)
    for game in games:
        deals[game.deal].append(score_of(game.player_places(), player))
    return list(map(tuple, deals.values()))
