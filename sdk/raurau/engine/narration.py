"""A game in words, for the terminal and the site alike."""

from collections.abc import Iterable, Iterator, Sequence

from raurau import events
from raurau.cards import SUIT_NAMES, Card
from raurau.events import Event
from raurau.moves import End
from raurau.record import Forfeit, GameRecord, Step

SUIT_SYMBOLS = {"C": "♣", "D": "♦", "H": "♥", "S": "♠"}

_CALLS = ("“Rau-Rau”", "“Rau”")
# How verbs end after a name, and after "You".
_THIRD_PERSON = {"s": "s", "es": "es", "is": "is"}
_SECOND_PERSON = {"s": "", "es": "", "is": "are"}
_SENTENCES: dict[type[Event], str] = {
    events.Played: "{seat} play{s} {card}",
    events.Took: "{seat} take{s} {card} from the discard pile",
    events.Passed: "{seat} pass{es}",
    events.Melded: "{seat} meld{s} {cards}",
    events.LaidOff: "{seat} lay{s} off {card}",
    events.MeldReturned: "The meld {cards} is complete and is shuffled into the stock",
    events.Restocked: "The discard pile is shuffled into a new stock",
    events.Reversed: "The direction of play turns round",
    events.Skipped: "{seat} miss{es} a turn",
    events.Called: "{seat} call{s} {cards_left}",
    events.MissedCall: "{seat} forget{s} to call {cards_left}",
    events.Caught: "{by} catch{es} {seat}",
    events.Ignored: "{seat} let{s} it go",
    events.WentOut: "{seat} {is} out, in place {place}",
}
_ENDINGS = {
    "stalemate": "Nobody can move, so those left share a place.",
    "turn_limit": "The turn limit is reached, so those left rank by fewest cards.",
}


def show_cards(cards: Iterable[Card]) -> str:
    return " ".join(card.rank + SUIT_SYMBOLS[card.suit] for card in cards)


def describe(event: Event, names: Sequence[str], you: int | None = None) -> str:
    """Tell an event in one sentence. `names` has each seat's name, and the seat `you` is "You"."""
    words = {field: _word(event, field, names) for field in event._fields}
    subject = "by" if isinstance(event, events.Caught) else "seat"
    verbs = _THIRD_PERSON
    for field in {"seat", "by"} & words.keys():
        if getattr(event, field) == you:
            words[field] = "You" if field == subject else "you"
            verbs = _SECOND_PERSON if field == subject else verbs
    return _template(event).format(**words, **verbs) + "."


def _template(event: Event) -> str:
    match event:
        case events.Played(_, _, str(wish)):
            return "{seat} play{s} {card} and wish{es} for " + SUIT_NAMES[wish]
        case events.Drew(_, 0):
            return "{seat} find{s} no card left to draw"
        case events.Drew(_, count, cards):
            drawn = "{cards}" if cards else "a card" if count == 1 else "{count} cards"
            return "{seat} draw{s} " + drawn
    return _SENTENCES[type(event)]


def _word(event: Event, field: str, names: Sequence[str]) -> str:
    value = getattr(event, field)
    match field:
        case "seat" | "by":
            return str(names[value])
        case "card":
            return show_cards([value])
        case "cards":
            return show_cards(value)
        case "cards_left":
            return str(_CALLS[value])
    return str(value)


def describe_step(step: Step, names: Sequence[str]) -> str:
    declined = [f"{names[step.seat]} makes no Rommé move."] if isinstance(step.move, End) else []
    return " ".join(declined + [describe(event, names) for event in step.events])


def describe_forfeit(forfeit: Forfeit, names: Sequence[str]) -> str:
    return f"{names[forfeit.seat]} forfeits: {forfeit.reason.rstrip('.')}."


def describe_result(places: Sequence[int], ended: str | None, names: Sequence[str]) -> str:
    order = ", ".join(f"{place}. {name}" for place, name in sorted(zip(places, names, strict=True)))
    return f"{_ENDINGS.get(ended or '', '')} Places: {order}.".lstrip()


def game_log(record: GameRecord, names: Sequence[str]) -> Iterator[tuple[int | None, str]]:
    """The lines of a game's log, each with its move's number if it tells of a move or a forfeit."""
    game = record.start()
    for seat, name in enumerate(names):
        yield None, f"{name} is dealt {show_cards(game.view(seat).hand)}."
    yield None, f"{show_cards(game.view(0).discard)} is turned up."

    def forfeits_after(moves: int) -> list[tuple[int, str]]:
        due = [forfeit for forfeit in record.forfeits if forfeit.move == moves]
        return [(forfeit.move_number, describe_forfeit(forfeit, names)) for forfeit in due]

    yield from forfeits_after(0)
    for step in record.steps():
        game = step.game
        yield step.move_number, describe_step(step, names)
        yield from forfeits_after(step.number + 1)
    yield None, describe_result(record.places, game.view(0).ended, names)
