"""The bad habits that a review looks for.

A habit is defined by its mend: a bot shows it wherever the mend would change its move. So what
is estimated, what is measured and what the author is told to do are the same thing.
"""

import inspect
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import raurau
from raurau import Catch, Move, Rules, View
from raurau_platform.review import mends


class Choice(NamedTuple):
    move: Move
    call: bool = True
    """False if the seat does not call "Rau"."""


@dataclass(frozen=True)
class Habit:
    """In `words` and `advice`, `{wish}` and `{draw_two}` stand for the rank with that effect."""

    kind: str
    words: str
    advice: str
    mend: Callable[[View, Move], Move] | None = None

    def better(self, view: View, choice: Choice) -> Choice:
        """What a bot without this habit would choose instead. It may be the same."""
        if self is FORGETS_TO_CALL:
            return Choice(choice.move)
        if view.asking is not None:
            return Choice(Catch()) if self is DOES_NOT_CATCH else choice
        # A search would find most other habits too, and so hide them. It gets only the rest.
        if self is OVERLOOKS and any(each.better(view, choice) != choice for each in _BY_RULE):
            return choice
        return Choice(self.mend(view, choice.move), choice.call) if self.mend else choice


FORGETS_TO_CALL = Habit(
    "forgets_to_call",
    "forgets to call “Rau”",
    "Always call. In Python, delete your should_call.",
)
DOES_NOT_CATCH = Habit(
    "does_not_catch",
    "lets a missed call go",
    "Always catch. In Python, delete your should_catch.",
)
OVERLOOKS = Habit(
    "overlooks",
    "overlooks a better move",
    "Play your moves out with sim.playouts, and switch to one that scores 5 points more than "
    "your own choice.",
    mends.look_ahead,
)
# Where several mends are used together, they come in this order, so a later one overrules.
_BY_RULE = (
    Habit(
        "draws_needlessly",
        "draws when it could play",
        "When a card other than a {wish} fits, play it.",
        mends.play_rather_than_draw,
    ),
    Habit(
        "takes_badly",
        "takes cards that it cannot use",
        "Take the top card only if it makes a meld, or if the next seat has one card left.",
        mends.leave_useless_cards,
    ),
    Habit(
        "wastes_wish",
        "wastes {wish}s",
        "While the next seat has three cards or more, keep your {wish}. Play another card if you "
        "hold three or more. If none fits, draw, but only if your other cards are of three or "
        "four suits.",
        mends.keep_jacks,
    ),
    Habit(
        "holds_wish",
        "holds {wish}s too long",
        "Play a {wish} rather than draw once your other cards are of one suit, or the next seat "
        "has one card left.",
        mends.play_jacks_in_time,
    ),
    Habit(
        "wrong_card",
        "plays the wrong card",
        "{wish}s aside, play the card that the fewest cards could follow. Count those of its suit "
        "or rank that you have not seen, and yours of its suit. Count each of yours of its rank "
        "five times, since a pair is worth keeping.",
        mends.play_the_hardest_card_to_follow,
    ),
    Habit(
        "wrong_wish",
        "wishes for the wrong suit",
        "Wish for the suit of which you hold the most, {wish}s aside. Of equal suits, choose the "
        "one with the fewest unseen cards.",
        mends.wish_for_your_longest_suit,
    ),
    Habit(
        "does_not_take",
        "does not take a card that makes a meld",
        "When you hold no meld and the top card would make one, take it and lay the meld.",
        mends.take_for_a_meld,
    ),
    Habit(
        "holds_draw_two",
        "holds {draw_two}s too long",
        "Play a {draw_two} whenever you can if the next seat has one or two cards left.",
        mends.stop_a_short_hand_with_a_seven,
    ),
    Habit(
        "does_not_block",
        "lets the last card through",
        "When you would draw and the next seat has one card left, take the top card instead. "
        "That last card was probably kept to go on it.",
        mends.take_before_the_last_card,
    ),
    Habit(
        "breaks_meld",
        "breaks up a meld",
        "Do not play a card that your only meld needs. Lay the meld first, unless it is your "
        "whole hand.",
        mends.keep_melds_whole,
    ),
    Habit(
        "melds_late",
        "holds back a meld or a lay-off",
        "Never end a turn while you can lay cards down. Lay your longest meld, or else lay off.",
        mends.lay_cards_down,
    ),
)
HABITS = {habit.kind: habit for habit in (FORGETS_TO_CALL, DOES_NOT_CATCH, *_BY_RULE, OVERLOOKS)}


def habit_behind(view: View, played: Move, better: Move | None) -> Habit:
    """The habit whose mend turns one move into the other. `better` is None for a missed call."""
    if better is None:
        return FORGETS_TO_CALL
    habits = (DOES_NOT_CATCH, *_BY_RULE)
    return next((h for h in habits if h.better(view, Choice(played)).move == better), OVERLOOKS)


def with_ranks(text: str, rules: Rules) -> str:
    """Fill in a habit's words or advice."""
    names = {"A": "Ace", "J": "Jack", "Q": "Queen", "K": "King", None: "wish card"}
    wish, draw_two = (names.get(rank, rank) for rank in (rules.wish, rules.draw_two))
    return re.sub(r"\ba (?=Ace|8)", "an ", text.format(wish=wish, draw_two=draw_two))


def advice_as_code(kinds: Iterable[str]) -> str:
    """A module for an author, whose `mended(view, move)` mends these habits. Empty if none can."""
    wanted = set(kinds)
    used = [each.mend for each in HABITS.values() if each.kind in wanted and each.mend]
    if not used:
        return ""
    steps = "".join(f"    move = {mend.__name__}(view, move)\n" for mend in used)
    main = (
        "def mended(view: View, move: Move) -> Move:\n"
        '    """Hand it the move that your `choose` has found, and return what it gives."""\n'
        f"{steps}    return move\n"
    )
    functions = [*map(inspect.getsource, used), main]
    called = _names_in(functions)
    helpers = [each for name, each in _HELPERS.items() if name in called]
    names = _names_in([*helpers, *functions]) & {*raurau.__all__, "sim"}
    return "\n\n".join([f"from raurau import {', '.join(sorted(names))}\n", *helpers, *functions])


def _names_in(sources: list[str]) -> set[str]:
    return set(re.findall(r"\w+", "".join(sources))) & vars(mends).keys()


_HELPERS = {
    helper.__name__: inspect.getsource(helper)
    for helper in (
        mends.next_hand_size,
        mends.plain_plays,
        mends.suits_held,
        mends.top_makes_a_meld,
    )
}
