"""The kinds of mistake, and how one is told from another."""

from collections.abc import Sequence
from enum import Enum

from raurau import Card, Draw, End, Ignore, LayOff, Meld, Move, Play, Rules, Take, View
from raurau.cards import mask_of
from raurau.melds import fitting_any, meldable


class Kind(Enum):
    """A kind of mistake: its description and its advice.

    `{wish}` and the like stand for the rank that has that effect.
    """

    FORGETS_TO_CALL = "forgets to call “Rau”", "Always call: it costs nothing."
    DOES_NOT_CATCH = "lets a missed call go", "Always catch: it costs nothing."
    WASTES_WISH = "wastes {wish}", "Keep them for your last cards. Until then, rather draw."
    WASTES_DRAW_TWO = "wastes {draw_two}", "Keep them to answer one, or to stop a short hand."
    WASTES_SKIP = "wastes {skip}", "Keep them until the extra turn helps you out."
    HOARDS_ACTION_CARD = (
        "holds an action card too long",
        "Use it on a seat about to go out.",
    )
    WRONG_WISH = "wishes for the wrong suit", "Wish for what you hold and the next seat lacks."
    DOES_NOT_TAKE = (
        "does not take when it should",
        "Take the top card if it makes or fits a meld, or to change it for a seat about to go out.",
    )
    TAKES_BADLY = "takes a card it should leave", "A taken card is one more, and all have seen it."
    BREAKS_MELD = "breaks up a meld", "Play another card, or draw, and keep the meld whole."
    MELDS_EARLY = "melds too early", "A meld in hand goes at once later, and opens no lay-offs."
    LAYS_OFF_EARLY = "lays off too early", "Keep a card that fits, to shed two in your last turn."
    MELDS_LATE = "holds back a meld or a lay-off", "Lay cards down before it is too late."
    WRONG_ROMME = "picks the wrong meld or lay-off", "Mind what it leaves you, and what it opens."
    DRAWS_NEEDLESSLY = "draws when it should play", "Shed a loose card instead."
    DOES_NOT_WAIT = (
        "sheds where the master would wait",
        "The master picks up cards, to go out later in one rush. That pays only as a whole plan.",
    )
    WRONG_CARD = "plays the wrong card", "Shed loose cards, in suits that the next seat lacks."

    def words(self, rules: Rules) -> str:
        effects = ("wish", "draw_two", "skip")
        return self.value[0].format(**{each: _plural(getattr(rules, each)) for each in effects})

    @property
    def advice(self) -> str:
        return self.value[1]


def _plural(rank: str | None) -> str:
    return {"A": "Ace", "J": "Jack", "Q": "Queen", "K": "King"}.get(rank or "", f"{rank}") + "s"


def kind_of(view: View, move: Move, better: Sequence[Move]) -> Kind:
    """Classify why `move` is worse than the turn `better`. The first reason that fits wins."""
    if isinstance(move, Ignore):
        return Kind.DOES_NOT_CATCH
    if isinstance(move, End):
        return Kind.MELDS_LATE
    if wasted := _wasted(view.rules, move, better):
        return wasted
    if isinstance(move, Meld | LayOff):
        return _wrong_romme_move(move, better)
    return _wrong_maumau_move(view, move, better[0])


def _cards_of(move: Move) -> tuple[Card, ...]:
    if isinstance(move, Meld):
        return move.cards
    return (move.card,) if isinstance(move, Play | LayOff) else ()


def _wasted(rules: Rules, move: Move, better: Sequence[Move]) -> Kind | None:
    """The kind of waste, if the move spends an action card that the better turn keeps."""
    if not isinstance(move, Play | LayOff):
        return None
    if any(card.rank == move.card.rank for each in better for card in _cards_of(each)):
        return None
    kinds = {
        rules.wish: Kind.WASTES_WISH,
        rules.draw_two: Kind.WASTES_DRAW_TWO,
        rules.skip: Kind.WASTES_SKIP,
    }
    return kinds.get(move.card.rank)


def _wrong_romme_move(move: Meld | LayOff, better: Sequence[Move]) -> Kind:
    if not isinstance(better[-1], Meld | LayOff):
        return Kind.MELDS_EARLY if isinstance(move, Meld) else Kind.LAYS_OFF_EARLY
    return Kind.DOES_NOT_TAKE if isinstance(better[0], Take) else Kind.WRONG_ROMME


def _wrong_maumau_move(view: View, move: Move, best: Move) -> Kind:
    rules = view.rules
    if isinstance(best, Take):
        waits = isinstance(move, Play) and not _top_has_a_use(view)
        return Kind.DOES_NOT_WAIT if waits else Kind.DOES_NOT_TAKE
    if isinstance(move, Take):
        return Kind.TAKES_BADLY
    if isinstance(best, Meld | LayOff):
        return Kind.MELDS_LATE
    if isinstance(move, Play) and isinstance(best, Play) and move.wish and best.wish:
        return Kind.WRONG_WISH if move.wish != best.wish else Kind.WRONG_CARD
    played = {card.rank for card in _cards_of(move)}
    if (
        isinstance(best, Play)
        and best.card.rank in {rules.wish, rules.draw_two, rules.skip} - played
    ):
        return Kind.HOARDS_ACTION_CARD
    if not isinstance(move, Play):
        return Kind.DRAWS_NEEDLESSLY
    in_melds = meldable(mask_of(view.hand))
    if move.card.bit & in_melds and not mask_of(_cards_of(best)) & in_melds:
        return Kind.BREAKS_MELD
    return Kind.DOES_NOT_WAIT if isinstance(best, Draw) else Kind.WRONG_CARD


def _top_has_a_use(view: View) -> bool:
    top = view.discard[-1]
    fits = fitting_any(tuple(map(mask_of, view.melds)))
    return bool(top.bit & (fits | meldable(mask_of([*view.hand, top]))))
