"""A bot's review, as plain data. Points are those of winning chance, of which a game has 100."""

from dataclasses import dataclass
from typing import NamedTuple

from raurau_platform.review.examples import Example


class Place(NamedTuple):
    """Identifies a game: the caller's index of its replay, and its number in that, from 1."""

    replay: int
    game: int


@dataclass(frozen=True)
class Gain:
    """What a bot gained when it played the same deals again with a habit mended."""

    elo: float
    low: float
    high: float
    """The ends of the 95% interval, in Elo."""
    points: float
    games: int
    is_shown: bool
    """Whether it is beyond luck."""


@dataclass(frozen=True)
class Finding:
    """One bad habit."""

    kind: str
    words: str
    advice: str
    code: str
    loss_per_game: float
    """An estimate by playouts, in points. The 95% interval reaches `margin` to each side."""
    margin: float
    count: int
    """How often the bot showed the habit in `games` games."""
    games: int
    gain: Gain | None
    """None where the bot could not be run, or the mend `breaks_the_bot`."""
    confirmed: Gain | None
    """The gain on fresh deals. Only one finding has it: the one that was first without them."""
    breaks_the_bot: bool
    examples: list[tuple[Place, Example]]

    @property
    def is_advised(self) -> bool:
        """False if the mend was tried, and no gain was shown."""
        if self.breaks_the_bot:
            return False
        return not self.gain or any(each and each.is_shown for each in (self.gain, self.confirmed))


@dataclass(frozen=True)
class Review:
    games: int
    decisions: int
    score: float
    """The bot's mean score in those games, from 0 to 1."""
    loss_per_game: float
    """The sum of the findings' estimates."""
    loss_per_decision: float
    is_measured: bool
    findings: list[Finding]
    """By their gain if they are measured, and otherwise by their estimate."""
    code: str
    """All the advice as one module, except for that which was measured and showed no gain."""
