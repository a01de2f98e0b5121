"""What house:expert looks at. The features come in the order of `expert_weights.WEIGHTS`."""

from raurau.cards import ALL, RANK_MASKS, SUIT_MASKS, mask_of, with_card, without_card
from raurau.engine.knowledge import held_cards, unseen_cards
from raurau.engine.legal import romme_moves
from raurau.engine.masks import Moves, masks_for
from raurau.events import Drew, Played, Took
from raurau.melds import fitting, fitting_any, is_complete, meldable
from raurau.moves import Draw, LayOff, Meld, Move, Play, Take
from raurau.view import View

_ACES, _CLUBS = RANK_MASKS["A"], SUIT_MASKS["C"]
_SUITS = tuple(SUIT_MASKS.values())


class Situation:
    """What the features need from one view, worked out once. The *rival* is the next seat."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._masks = masks_for(view.rules)
        self.hand = mask_of(view.hand)
        self._melds = tuple(map(mask_of, view.melds))
        self._fits = fitting_any(self._melds)
        self._aces = RANK_MASKS.get(view.rules.skip or "", 0)

        players = view.rules.players
        seats = [(view.seat + step * view.direction) % players for step in range(1, players)]
        others = [seat for seat in seats if seat not in view.finished]
        sizes = [view.hand_sizes[seat] for seat in others]
        self._danger = 1 / sizes[0]
        self._gain_by_skip = self._danger - 1 / sizes[1] if len(sizes) > 1 else 0
        self._gain_by_reverse = self._danger - 1 / sizes[-1] if len(sizes) > 2 else 0

        self._known = held_cards(view)[others[0]]
        self._unknown = sizes[0] - self._known.bit_count()
        self._unseen = unseen_cards(view) & ~self._known & ALL
        self._lacks = refused_cards(view, others[0])

    def hand_after(self, maumau: Move) -> int:
        if isinstance(maumau, Play):
            return without_card(self.hand, maumau.card)
        if isinstance(maumau, Take):
            return with_card(self.hand, self._view.discard[-1])
        return self.hand

    def romme_moves(self, hand: int) -> Moves:
        if self._view.romme_done:
            return ()
        return romme_moves(meldable(hand), hand & self._fits, self._melds)

    def features(self, maumau: Move | None, hand: int, romme: Move | None) -> list[float]:
        """Describe a turn. `hand` is the hand between its two moves."""
        view = self._view
        hand, fits = self._after_romme(hand, romme)
        drawn = (view.pending_draw or 1) if isinstance(maumau, Draw) else 0
        if isinstance(maumau, Play):
            played, playable = maumau.card.bit, self._masks.playable([maumau.card], maumau.wish)
        else:
            pile = view.discard[:-1] if isinstance(maumau, Take) else view.discard
            played, playable = 0, self._masks.playable(pile, view.wish)
        return [
            drawn > 0,
            isinstance(maumau, Take),
            isinstance(romme, Meld),
            isinstance(romme, LayOff),
            *self._hand_features(hand, drawn, fits, playable),
            *self._rival_features(hand, played, fits, playable),
        ]

    def _after_romme(self, hand: int, romme: Move | None) -> tuple[int, int]:
        """The hand, and the cards that fit the table."""
        if isinstance(romme, Meld):
            cards, index, meld = romme.cards, len(self._melds), 0
        elif isinstance(romme, LayOff):
            cards, index, meld = (romme.card,), romme.index, self._melds[romme.index]
        else:
            return hand, self._fits
        for card in cards:
            hand, meld = without_card(hand, card), meld | card.bit
        others = fitting_any(self._melds[:index] + self._melds[index + 1 :])
        return hand, others if is_complete(meld) else others | fitting(meld)

    def _hand_features(self, hand: int, drawn: int, fits: int, playable: int) -> tuple[float, ...]:
        masks, size = self._masks, hand.bit_count() + drawn
        in_melds = meldable(hand)
        singles = hand & ALL & ~in_melds
        # The cards that have to find their own way to the discard pile.
        hard = singles & ~fits & ~masks.jacks
        suits = [(hard & suit).bit_count() for suit in _SUITS]
        ranks = (hard | hard >> 1 | hard >> 2 | hard >> 3) & _CLUBS
        jacks, sevens = (hand & masks.jacks).bit_count(), (hand & masks.sevens).bit_count()
        follows = (singles & playable & ~masks.jacks).bit_count()
        small = 1 / (size or 1)
        shape = (
            in_melds.bit_count(),
            (singles & fits).bit_count(),
            jacks,
            sevens,
            (hand & self._aces).bit_count(),
            4 - suits.count(0),
            hard.bit_count() - ranks.bit_count(),
            min((_completing(singles) & self._unseen).bit_count(), 6) / 2,
            follows > 0,
            min(follows, 4),
        )
        return (
            size,
            size == 0,
            size == 1,
            size == 2,
            size > 0 and not drawn and not singles & ~fits,  # a Rommé move alone cannot go out
            not drawn and hard.bit_count() == 1 and not jacks,
            not drawn and not hard and jacks > 0,
            size * self._danger,
            jacks * self._danger,
            sevens * self._danger,
            *shape,
            *[value * small for value in shape],
        )

    def _rival_features(
        self, hand: int, played: int, fits: int, playable: int
    ) -> tuple[float, ...]:
        masks, danger = self._masks, self._danger
        seven, ace = bool(played & masks.sevens), bool(played & self._aces)
        king = bool(played & masks.action_cards & ~(masks.sevens | masks.jacks | self._aces))
        answers = 0 if ace else masks.sevens if seven else playable
        can_answer = self._chance(answers)
        lacks = bool(answers) and not answers & self._known and self._share_refused(answers)
        can_lay_off = self._chance(fits)
        return (
            can_answer,
            can_answer * danger,
            lacks,
            lacks * danger,
            can_lay_off,
            can_lay_off * danger,
            bool(played & ~masks.action_cards & _completing(self._known)),
            seven,
            seven * danger,
            seven and bool(hand & masks.sevens),
            seven * (1 if hand & masks.sevens else -1) * can_answer,
            seven * self._view.pending_draw / 2,
            ace,
            ace and bool(hand & playable),
            ace and bool(hand & playable) and 1 / hand.bit_count(),
            ace * self._gain_by_skip,
            king,
            king * self._gain_by_reverse,
        )

    def _chance(self, cards: int) -> float:
        """Roughly how likely the rival is to hold one of these cards."""
        if cards & self._known:
            return 1
        share = (cards & self._unseen).bit_count() / (self._unseen.bit_count() or 1)
        return 1 - (1 - share) ** self._unknown

    def _share_refused(self, cards: int) -> float:
        cards &= self._unseen
        return (cards & self._lacks).bit_count() / (cards.bit_count() or 1)


def _completing(cards: int) -> int:
    """The cards that would make a meld with two of these."""
    cards &= ALL
    line = cards | (cards & _ACES) << 52
    runs = line >> 4 & (line >> 8 | line << 4) | line << 4 & line << 8
    both, either = cards & cards >> 1, cards | cards >> 1
    pairs = (both | both >> 2 | either & either >> 2) & _CLUBS
    return (runs | runs >> 52 & _ACES | pairs * 0b1111) & ALL & ~cards


def refused_cards(view: View, rival: int) -> int:
    """Cards that the rival probably lacks: they were playable when it lately drew."""
    masks, playable, refused = masks_for(view.rules), 0, 0
    for event in view.history[-8 * view.rules.players :]:
        if type(event) is Played:
            playable = masks.playable((event.card,), event.wish)
            if event.seat == rival and not event.wish:
                refused &= ~SUIT_MASKS[event.card.suit]
        elif type(event) is Took:
            playable = 0
        elif type(event) is Drew and event.seat == rival:
            refused = refused | playable if event.count == 1 else 0
    return refused
