"""A game in words, for the terminal and the site alike."""

from collections.abc import Iterable, Iterator, Sequence

from raurau import events
from raurau.cards import SUIT_NAMES, Card
from raurau.events import Event
from raurau.moves import End
from raurau.record import Forfeit, GameRecord, Step

SUIT_SYMBOLS = {"C": "♣", "D": "♦", "H": "♥", "S": "♠"}

_CALLS = ("“Rau-Rau”", "“Rau”")
_SENTENCES: dict[type[Event], str] = {
    events.Played: "{seat} plays {card}",
    events.Took: "{seat} takes {card} from the discard pile",
    events.Passed: "{seat} passes",
    events.Melded: "{seat} melds {cards}",
    events.LaidOff: "{seat} lays off {card}",
    events.MeldReturned: "The meld {cards} is complete and is shuffled into the stock",
    events.Restocked: "The discard pile is shuffled into a new stock",
    events.Reversed: "The direction of play turns round",
    events.Skipped: "{seat} misses a turn",
    events.Called: "{seat} calls {cards_left}",
    events.MissedCall: "{seat} forgets to call {cards_left}",
    events.Caught: "{by} catches {seat}",
    events.Ignored: "{seat} lets it go",
    events.WentOut: "{seat} is out, in place {place}",
}
_ENDINGS = {
    "stalemate": "Nobody can move, so those left share a place.",
    "turn_limit": "The turn limit is reached, so those left rank by fewest cards.",
}


def show_cards(cards: Iterable[Card]) -> str:
    return " ".join(card.rank + SUIT_SYMBOLS[card.suit] for card in cards)


def describe(event: Event, names: Sequence[str]) -> str:
    """One sentence for an event. `names` has the name on each seat."""
    match event:
        case events.Played(seat, card, str(wish)):
            return f"{names[seat]} plays {show_cards([card])} and wishes for {SUIT_NAMES[wish]}."
        case events.Drew(seat, 0):
            return f"{names[seat]} finds no card left to draw."
        case events.Drew(seat, count, cards):
            hidden = "a card" if count == 1 else f"{count} cards"
            return f"{names[seat]} draws {show_cards(cards) or hidden}."
    words = {field: _word(event, field, names) for field in event._fields}
    return _SENTENCES[type(event)].format(**words) + "."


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
    """The lines of a game's log, each with its move's number (from 0) if it tells of a move."""
    game = record.start()
    for seat, name in enumerate(names):
        yield None, f"{name} is dealt {show_cards(game.view(seat).hand)}."
    yield None, f"{show_cards(game.view(0).discard)} is turned up."

    def forfeits_after(moves: int) -> list[tuple[None, str]]:
        return [(None, describe_forfeit(f, names)) for f in record.forfeits if f.move == moves]

    yield from forfeits_after(0)
    for step in record.steps():
        game = step.game
        yield step.number, describe_step(step, names)
        yield from forfeits_after(step.number + 1)
    yield None, describe_result(record.places, game.view(0).ended, names)
