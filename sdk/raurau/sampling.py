"""Deal the cards that a seat cannot see, in keeping with what it knows."""

from random import Random

from raurau.cards import mask_of, with_card
from raurau.events import Drew, shared_event
from raurau.game import Game, game_of, seeded_shuffle
from raurau.knowledge import Knowledge
from raurau.position import OPEN_KEYS
from raurau.state import State, masks_for
from raurau.view import View


def sample_game(view: View, knowledge: Knowledge, rng: Random) -> Game:
    hands = list(map(mask_of, knowledge.held))
    hands[view.seat] = mask_of(view.hand)
    cards = knowledge.loose.copy()
    # A position need not hold the whole deck. The cards that it lacks were never in the stock,
    # so they are left out first, as gaps of nobody's.
    lacking = len(cards) - len(knowledge.gaps) - view.stock_size
    gaps = [(-1, knowledge.never_returned)] * lacking + knowledge.gaps
    for dealt, (seat, choices) in enumerate(gaps):
        pick = dealt + int(rng.random() * max(choices - dealt, 1))
        cards[dealt], cards[pick] = cards[pick], cards[dealt]
        if seat >= 0:
            hands[seat] = with_card(hands[seat], cards[dealt])
    stock = sorted(cards[len(gaps) :], key=lambda card: rng.random())

    shuffle = seeded_shuffle(rng.randbytes(16))
    state = State(view.rules, masks_for(view.rules), shuffle, hands, stock, list(view.discard))
    state.set_melds(tuple(map(mask_of, view.melds)))
    for key in OPEN_KEYS:
        setattr(state, key, getattr(view, key))
    _copy_history(view, state)
    return game_of(state)


def _copy_history(view: View, state: State) -> None:
    state.events = list(view.history)
    for index, event in enumerate(view.history):
        if type(event) is Drew and event.cards:
            state.draws.append((index, event))
            state.events[index] = shared_event(Drew, event.seat, event.count)
