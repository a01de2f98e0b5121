"""A finished match, deal by deal: where the cards decided, and where a bot did."""

from collections import Counter
from dataclasses import dataclass

from raurau.seeds import make_key, seatings
from raurau_platform.core.attempts import attempt_key
from raurau_platform.matches.models import Match


@dataclass(frozen=True)
class GameResult:
    """One game. `number` counts from 1 in the replay's order. `places` are by player."""

    number: int
    seating: tuple[int, ...]
    places: list[int]

    @property
    def order(self) -> list[int]:
        """The players, best first."""
        return sorted(range(len(self.places)), key=self.places.__getitem__)

    @property
    def winner(self) -> int | None:
        first, second = self.order[:2]
        return first if self.places[first] < self.places[second] else None


@dataclass(frozen=True)
class PlayedDeal:
    """One deal in all its seatings.

    `decided_by` is "bot" if one player, the `winner`, won most of them, each with another hand.
    It is "cards" if one hand won most, whoever held it. Otherwise it is "neither".
    """

    number: int
    games: list[GameResult]
    decided_by: str
    winner: int | None


def deals_of(match: Match) -> list[PlayedDeal]:
    """A match's deals, worked out from its stored places. So they outlast a pruned replay."""
    players = len(match.participants)
    rotations = seatings(make_key(attempt_key(match.key, match.attempt)), players)
    deals = []
    for deal, places in enumerate(match.places):
        games = enumerate(zip(rotations, places, strict=True), start=deal * players + 1)
        deals.append(judge_deal(deal + 1, [GameResult(number, *game) for number, game in games]))
    return deals


def judge_deal(number: int, games: list[GameResult]) -> PlayedDeal:
    wins = [(game.winner, game.seating) for game in games if game.winner is not None]
    by_player = Counter(winner for winner, _ in wins)
    by_hand = Counter(seating.index(winner) for winner, seating in wins)
    player_wins, hand_wins = (max(count.values(), default=0) for count in (by_player, by_hand))
    if player_wins > max(hand_wins, len(games) / 2):
        return PlayedDeal(number, games, "bot", by_player.most_common(1)[0][0])
    same_hand = hand_wins > max(player_wins, len(games) / 2)
    return PlayedDeal(number, games, "cards" if same_hand else "neither", None)
