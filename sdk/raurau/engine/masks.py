"""What a set of rules means for each card, worked out once."""

from collections.abc import Sequence
from functools import cache, lru_cache

from raurau.cards import ALL, DECK, RANK_MASKS, SUIT_MASKS, SUITS, Card
from raurau.moves import DRAW, TAKE, Move, Play
from raurau.rules import EFFECTS, TURNS_PER_SEAT, Rules

Moves = tuple[Move, ...]

_MOST_REMEMBERED = 1 << 15


class Plays(dict[int, Moves]):
    """The moves for a mask of playable cards. They are worked out when first asked for."""

    def __init__(self, jacks: int) -> None:
        self._of_card = [
            tuple(Play(card, wish) for wish in (SUITS if card.bit & jacks else (None,)))
            for card in DECK
        ]

    def __missing__(self, cards: int) -> Moves:
        if len(self) > _MOST_REMEMBERED:
            self.clear()
        highest = cards.bit_length() - 1
        moves = self[cards ^ 1 << highest] + self._of_card[highest] if cards else ()
        self[cards] = moves
        return moves


_plays_for = cache(Plays)


class Masks:
    """Lookup tables for one set of rules. `sevens` and `jacks` are the cards with those effects."""

    def __init__(self, rules: Rules) -> None:
        sevens, jacks, kings, aces = (RANK_MASKS.get(getattr(rules, e), 0) for e in EFFECTS)
        self._rules = rules
        self.turn_limit = TURNS_PER_SEAT * rules.players
        self.sevens = sevens
        self.jacks = jacks
        self.action_cards = sevens | jacks | kings | aces
        self.plays = _plays_for(jacks)
        # By the top card's index, while there is a card to draw.
        self.pickups = [(DRAW,) if top.bit & self.action_cards else (DRAW, TAKE) for top in DECK]
        self._on_wish = {suit: cards | jacks for suit, cards in SUIT_MASKS.items()}
        self._on_card = [
            (SUIT_MASKS[top.suit] | RANK_MASKS[top.rank] | jacks)
            & (ALL ^ jacks if top.bit & (sevens | aces) else ALL)
            for top in DECK
        ]

    def playable(self, discard: Sequence[Card], wish: str | None) -> int:
        """The cards that go on a discard pile, when no 7 has to be answered."""
        if wish:
            return self._on_wish[wish]
        return self._on_card[discard[-1].index] if discard else ALL

    def __reduce__(self) -> tuple[object, tuple[Rules]]:
        # A pickled or deep-copied game must not drag these tables along.
        return masks_for, (self._rules,)


@lru_cache(maxsize=64)
def masks_for(rules: Rules) -> Masks:
    return Masks(rules)
