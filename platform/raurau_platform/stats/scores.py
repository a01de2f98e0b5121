"""A score with its interval."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from raurau import GameRecord
from raurau.bot import score_of
from raurau_platform.stats.deals import breakdown_variance, count_deals, score_variance
from raurau_platform.stats.elo import Z_95, clamp_share, elo_lead

# What a bot got, from 0 to 1, in each game of a deal.
Points = tuple[float, ...]


@dataclass(frozen=True)
class MatchPoints:
    """A player's points in one match, by the deal's number.

    `swing` is what forfeits, its own and others', added to them: negative if they cost it points.
    """

    deals: dict[int, Points]
    swing: float

    @staticmethod
    def of(games: Sequence[GameRecord], player: int) -> "MatchPoints":
        deals = defaultdict[int, Points](tuple)
        for game in games:
            deals[game.deal] += (score_of(game.player_places(), player),)
        return MatchPoints(deals, _swing(games, player))


@dataclass(frozen=True)
class Score:
    """A mean score from 0 to 1, with the variance of that mean."""

    games: int
    mean: float
    variance: float

    @staticmethod
    def of(deals: Sequence[Points], players: int = 2) -> "Score":
        counts = count_deals(deals)
        games = sum(deal.games * count for deal, count in counts.items())
        mean = sum(deal.score * count for deal, count in counts.items()) / games
        return Score(games, mean, score_variance(counts, players) / games**2)

    @staticmethod
    def of_matches(matches: Sequence[MatchPoints], players: int = 2) -> "Score":
        """The score over several matches. A deal counts once, however many of them played it.

        A match's forfeits count as one event, however many games a benched bot gave away.
        """
        deals = defaultdict[int, Points](tuple)
        for match in matches:
            for deal, points in match.deals.items():
                deals[deal] += points
        score, swings = Score.of(list(deals.values()), players), [m.swing for m in matches]
        breakdowns = breakdown_variance(len(swings), sum(swings), sum(s * s for s in swings))
        return replace(score, variance=score.variance + breakdowns / score.games**2)

    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval, for as many independent games as would give this variance."""
        mean = clamp_share(self.mean, self.games)
        weight = Z_95**2 * self.variance / (mean * (1 - mean))
        middle = self.mean + weight / 2
        reach = math.sqrt(weight * self.mean * (1 - self.mean) + weight**2 / 4)
        low, high = (middle - reach) / (1 + weight), (middle + reach) / (1 + weight)
        return max(0.0, min(low, self.mean)), min(1.0, max(high, self.mean))

    def elo(self) -> tuple[float, float, float]:
        """The lead in Elo, then the two ends of its interval. All are finite."""
        elo, low, high = (
            elo_lead(clamp_share(share, self.games)) for share in (self.mean, *self.interval())
        )
        return elo, low, high


def points_by_deal(games: Sequence[GameRecord], player: int) -> list[Points]:
    """A player's score in each game, grouped by deal."""
    return list(MatchPoints.of(games, player).deals.values())


def _swing(games: Sequence[GameRecord], player: int) -> float:
    """A player's points, less those that it would expect if nobody had forfeited."""
    if not any(game.forfeits for game in games):
        return 0
    fair = [0.5]  # One made-up draw, in case no game was fair.
    forfeited: list[float] = []
    for game in games:
        places, out = game.player_places(), {game.seating[each.seat] for each in game.forfeits}
        for other in set(game.seating) - {player}:
            point = score_of((places[player], places[other]), 0)
            (forfeited if out & {player, other} else fair).append(point)
    return (sum(forfeited) - len(forfeited) * fmean(fair)) / (len(games[0].seating) - 1)
