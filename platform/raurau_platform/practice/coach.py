"""The words that teach the game: what one can do, and how it ended."""

from collections.abc import Sequence

from raurau import Card, Draw, End, LayOff, Meld, Move, Play, Take, View
from raurau.cards import SUIT_NAMES
from raurau.engine.narration import SUIT_SYMBOLS, show_cards

YOU = "You"
TOO_LATE = "A bot forgot to call, and you let it go. Next time, press “Catch!”"

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")
_ENDINGS = {"stalemate": "Nobody can move. ", "turn_limit": "The turn limit is reached. "}


def label(move: Move, view: View) -> str:
    match move:
        case Play(_, str(wish)):
            return f"Wish {SUIT_SYMBOLS[wish]} {SUIT_NAMES[wish]}"
        case Play(card):
            return f"Play {show_cards([card])}"
        case Meld(cards):
            return f"Meld {show_cards(cards)}"
        case LayOff(card, index):
            return f"Lay off {show_cards([card])} on {show_cards(view.melds[index])}"
        case Draw():
            return f"Draw {view.pending_draw or 'a'} card{'s' if view.pending_draw else ''}"
        case Take():
            return f"Take {show_cards(view.discard[-1:])}"
        case End():
            return "End turn"
    return "Pass"


def cards_of(move: Move) -> tuple[Card, ...]:
    """The cards that a move takes from the hand."""
    match move:
        case Play(card) | LayOff(card):
            return (card,)
        case Meld(cards):
            return cards
    return ()


def tip(view: View) -> str:
    """What the visitor, whose turn it is, can do now."""
    moves = view.legal_moves
    if view.maumau_done:
        sentences = ["You may still lay a meld or add a card to one. Or end your turn."]
    else:
        sentences = [_maumau_tip(view)]
        if any(isinstance(move, Meld | LayOff) for move in moves):
            sentences.append("Before or after that, you may lay a meld or add a card to one.")
    if len(view.hand) - max(len(cards_of(move)) for move in moves) <= 1:
        sentences.append("Ending your turn with one card or none? Press “Rau!” first.")
    return " ".join(sentences)


def _maumau_tip(view: View) -> str:
    top, kinds = show_cards(view.discard[-1:]), {type(move) for move in view.legal_moves}
    if view.pending_draw:
        way_out = f", or pass them on with another {view.rules.draw_two}" if Play in kinds else ""
        return f"{top} makes you draw {view.pending_draw} cards{way_out}."
    pickups = [words for kind, words in ((Draw, "draw"), (Take, "take it")) if kind in kinds]
    if Play not in kinds:
        wanted = f"the wish for {SUIT_NAMES[view.wish]}" if view.wish else top or "the pile"
        return f"You have no card for {wanted}, so {' or '.join(pickups) or 'pass'}."
    if view.wish:
        play = f"The wish is for {SUIT_NAMES[view.wish]}. Play a raised card"
    else:
        play = f"Match {top} in suit or rank with a raised card" if top else "Play any card"
    return ", or ".join([play, *pickups]) + "."


def as_sentence(refusal: ValueError) -> str:
    reason = str(refusal)
    return f"{reason[0].upper()}{reason[1:]}."


def verdict(view: View, places: Sequence[int]) -> str:
    place, ending = places[view.seat], _ENDINGS.get(view.ended or "", "")
    if places.count(place) > 1:
        return f"{ending}You share {_ORDINALS[place - 1]} place."
    return ending + ("You win!" if place == 1 else f"You come {_ORDINALS[place - 1]}.")
