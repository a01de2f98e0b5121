"""Running sums of what a change does to a bot's score, and their intervals."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import astuple, dataclass

from raurau.bot import score_of
from raurau_platform.review.findings import Gain
from raurau_platform.review.mistakes import StudiedGame
from raurau_platform.stats.elo import Z_95, clamp_share, elo_lead
from raurau_platform.stats.scores import Score


@dataclass(frozen=True)
class Sums:
    """The games of one deal share their luck, so `squares` sums the square of each deal's gain."""

    games: int = 0
    deals: int = 0
    score: float = 0
    """What the bot scored without the change."""
    gain: float = 0
    squares: float = 0
    noise: float = 0
    """The variance that the gain's playouts have. A few deals cannot show it by their scatter."""

    @staticmethod
    def of(gains: Iterable[tuple[StudiedGame, float]], noise: float = 0) -> "Sums":
        by_deal, games, score = defaultdict[tuple[int, int], float](float), 0, 0.0
        for studied, gain in gains:
            by_deal[studied.place.replay, studied.record.deal] += gain
            games, score = games + 1, score + score_of(studied.record.places, studied.seat)
        totals = by_deal.values()
        return Sums(games, len(totals), score, sum(totals), sum(gain**2 for gain in totals), noise)

    def __add__(self, other: "Sums") -> "Sums":
        return Sums(*(own + more for own, more in zip(astuple(self), astuple(other), strict=True)))

    @property
    def mean(self) -> float:
        return self.gain / (self.games or 1)

    @property
    def most_to_gain(self) -> float:
        """What the bot failed to win in a game, at the top of that figure's 95% interval."""
        if not self.games:
            return 1
        mean = clamp_share(self.score / self.games, self.games)
        return 1 - Score(self.games, mean, mean * (1 - mean) / self.games).interval()[0]

    def error(self, unseen: float = 0) -> float:
        """The mean's standard error. `unseen` is a deal's gain that could be there, but was not."""
        scatter = max(self.squares - self.gain**2 / (self.deals or 1), self.noise)
        return math.sqrt(scatter + unseen**2) / (self.games or 1)

    def as_gain(self) -> Gain:
        # Without one more game turned round, a few lucky games would give an interval of no width.
        reach, before = Z_95 * self.error(unseen=1), self.score / self.games
        elo, low, high = (
            round(self._elo(before + self.mean + step) - self._elo(before), 1)
            for step in (0, -reach, reach)
        )
        return Gain(elo, low, high, round(100 * self.mean, 2), self.games, is_shown=low > 0)

    def _elo(self, score: float) -> float:
        return elo_lead(clamp_share(score, self.games))
