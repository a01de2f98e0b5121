"""What is to be played, and its division into blocks."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from raurau import Bot, GameRecord, Rules
from raurau.house import BOTS
from raurau.seeds import make_key, seatings
from raurau_sandbox.referee.clock import Clock
from raurau_sandbox.referee.reports import GameReport
from raurau_sandbox.uploads.bundle import Bundle
from raurau_sandbox.uploads.house import HOUSE_BOTS

DEALS_PER_BLOCK = 50


@dataclass(frozen=True)
class Entrant:
    name: str
    bundle: Bundle
    trusted_class: type[Bot] | None = None
    """A class of the SDK's that plays for it in the referee's process, with no sandbox or clock."""


def trusting(entrant: Entrant) -> Entrant:
    """Let one of the SDK's house bots play without a sandbox, which is quicker. Not for ratings."""
    found = (
        bot for name, bot in BOTS.items() if entrant.bundle == HOUSE_BOTS[f"house:{name}"].bundle()
    )
    return replace(entrant, trusted_class=next(found, None))


TRUSTED_GREEDY = trusting(Entrant("house:greedy", HOUSE_BOTS["house:greedy"].bundle()))


@dataclass(frozen=True)
class MatchSpec:
    """A match to play. Each deal is played once in each rotation of the seats.

    Entrant 0 starts the first game.
    """

    rules: Rules
    entrants: Sequence[Entrant]
    deals: int
    seed: bytes = field(repr=False)
    clock: Clock = field(default_factory=Clock)
    first_deal: int = 0

    def __post_init__(self) -> None:
        if len(self.entrants) != self.rules.players:
            players = self.rules.players
            raise ValueError(f"the rules are for {players} players, not {len(self.entrants)}")
        if self.deals < 1:
            raise ValueError(f"a match needs at least one deal, not {self.deals}")

    @property
    def key(self) -> bytes:
        return make_key(self.seed)


@dataclass(frozen=True)
class Block:
    """A run of deals in one seating. Each block gets fresh sandboxes."""

    deals: range
    rotation: int
    seating: tuple[int, ...]
    """The entrant on each seat."""


@dataclass(frozen=True)
class Ending:
    """How a game ended. `cause` is a view's `ended`, or `forfeit` if a forfeit cut it short."""

    cause: str = "forfeit"
    turns: int = 0


@dataclass(frozen=True)
class PlayedGame:
    record: GameRecord
    reports: tuple[GameReport, ...]
    """By entrant."""
    ending: Ending = field(default_factory=Ending)


def plan_blocks(spec: MatchSpec, games: int | None = None) -> list[Block]:
    """Split a match into blocks. `games` cuts it short, if need be in the middle of a deal."""
    players = spec.rules.players
    games = min(games or spec.deals * players, spec.deals * players)
    blocks = []
    for first in range(0, spec.deals, DEALS_PER_BLOCK):
        for rotation, seating in enumerate(seatings(spec.key, players)):
            end = min(first + DEALS_PER_BLOCK, len(range(rotation, games, players)))
            if deals := range(spec.first_deal + first, spec.first_deal + end):
                blocks.append(Block(deals, rotation, seating))
    return blocks
