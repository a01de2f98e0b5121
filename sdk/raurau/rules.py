"""The settings of a game: table size, decks, and which rank has which effect."""

from __future__ import annotations

from dataclasses import asdict, dataclass, fields
from typing import Any

from raurau.cards import RANKS
from raurau.errors import quote
from raurau.validation import json_object, whole_number

TURNS_PER_SEAT = 100
EFFECTS = ("draw_two", "wish", "reverse", "skip")


@dataclass(frozen=True)
class Rules:
    """The rules of a table. Give an effect another rank to move it, or `None` to switch it off."""

    players: int = 2
    decks: int = 1
    hand_size: int = 7
    draw_two: str | None = "7"
    wish: str | None = "J"
    reverse: str | None = "K"
    skip: str | None = "A"

    def __post_init__(self) -> None:
        whole_number("players", self.players, 2, 8)
        whole_number("decks", self.decks, 1, 4)
        whole_number("hand_size", self.hand_size, 7, 10)
        needed = _cards_needed(self.players, self.hand_size)
        if needed > 52 * self.decks:
            raise ValueError(
                f"{self.players} hands of {self.hand_size}, the discard pile and a stock need "
                f"{needed} cards, and there are {52 * self.decks}: add a deck"
            )
        self._check_effects()

    def _check_effects(self) -> None:
        taken: dict[str, str] = {}
        for effect in EFFECTS:
            rank = getattr(self, effect)
            if rank is None:
                continue
            if rank not in RANKS:
                raise ValueError(
                    f"{effect} must be a rank as text ({' '.join(RANKS)}) or None, "
                    f"not {quote(rank)}"
                )
            if rank in taken:
                raise ValueError(f"{taken[rank]} and {effect} cannot both be on the rank {rank}")
            taken[rank] = effect

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @staticmethod
    def from_dict(data: object) -> Rules:
        """Read the `rules` object of a position or a replay."""
        return Rules(**json_object("rules", data, {field.name for field in fields(Rules)}))


def fewest_decks(players: int, hand_size: int = Rules.hand_size) -> int:
    """How many decks a table gets if nobody says. Two are enough for the largest."""
    return 1 if _cards_needed(players, hand_size) <= 52 else 2


def _cards_needed(players: int, hand_size: int) -> int:
    return players * hand_size + 2
