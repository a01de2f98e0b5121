"""`view.sample` deals games that the seat cannot tell from the real one."""

import random
from collections import Counter
from itertools import islice

import pytest

from raurau import (
    DECK,
    Drew,
    Game,
    LaidOff,
    Melded,
    MeldReturned,
    Passed,
    Played,
    Restocked,
    Rules,
    Took,
)
from support.games import TABLES, after, position, random_game, random_play, texts


def shown(event):
    return event.cards if isinstance(event, Melded) else [event.card]


def known_cards(history, seat):
    held = Counter()
    for event in history:
        if isinstance(event, Took) and event.seat == seat:
            held[event.card] += 1
        if isinstance(event, Played | LaidOff | Melded) and event.seat == seat:
            held -= Counter(shown(event))
    return held


def could_have_drawn(history, seat, hand, barred_at):
    """Whether each card that a seat showed or holds can be given a draw of its own. One deck."""
    in_stock_since, taken, draws, needs = {}, set(), [], []

    def need(card, until):
        passes = [at for at, cards in barred_at.items() if at < until and card in cards]
        mine = [at for at in passes if history[at].seat == seat]
        needs.append((max([in_stock_since.get(card, -1), *mine]), until))

    for at, event in enumerate(history):
        if isinstance(event, MeldReturned | Restocked):
            in_stock_since |= dict.fromkeys(event.cards, at)
        elif isinstance(event, Drew) and event.seat == seat:
            draws += [at] * event.count
        elif isinstance(event, Took) and event.seat == seat:
            taken.add(event.card)
        elif isinstance(event, Played | LaidOff | Melded) and event.seat == seat:
            for card in set(shown(event)) - taken:
                need(card, at)
            taken -= set(shown(event))
    for card in set(hand) - taken:
        need(card, len(history))
    draws = [-1] * (len(needs) - len(draws)) + draws  # the cards dealt
    for since, until in needs:
        fitting = [at for at in draws if since <= at < until]
        if not fitting:
            return False
        draws.remove(fitting[0])
    return True


def left_from_before_the_restock(history):
    """Cards that were in a hand when the stock ran out, and have not been returned since."""
    outside = set()
    for event in history:
        if isinstance(event, Restocked):
            outside = set(DECK)
        if isinstance(event, Restocked | MeldReturned):
            outside -= set(event.cards)
    return texts(outside)


def check_sample(view, sample, barred_at):
    assert sample.view(view.seat) == view
    now = sample.position()
    assert Game.from_position(now).position() == now
    for seat in set(range(view.rules.players)) - {view.seat}:
        hand = sample.view(seat).hand
        assert Counter(view.known_cards(seat)) == known_cards(view.history, seat) <= Counter(hand)
        if view.rules.decks == 1:
            assert could_have_drawn(view.history, seat, hand, barred_at)
    if view.rules.decks == 1:
        assert not set(now["stock"]).intersection(left_from_before_the_restock(view.history))


def playable_cards(view):
    start = position(" ".join(texts(DECK)), "AC", stock="", discard=str(view.top), wish=view.wish)
    start["rules"] = view.rules.to_dict() | {"players": 2, "decks": 3}
    return {move.card for move in after(start).legal_moves() if str(move).startswith("play")}


def check_samples_along(games, rng, every):
    barred_at, kinds = {}, set()
    for number, game in enumerate(games):
        view = game.view(game.to_move or 0)
        if "pass" in texts(view.legal_moves) and any(isinstance(e, Played) for e in view.history):
            barred_at[len(view.history)] = playable_cards(view)
        passes = {at for at, event in enumerate(view.history) if isinstance(event, Passed)}
        if number % every == 0:
            check_sample(
                view, view.sample(rng), {at: barred_at[at] for at in passes & {*barred_at}}
            )
            kinds.update(map(type, view.history))
    return kinds


@pytest.mark.parametrize(("players", "decks"), TABLES[::3])
def test_samples_agree_with_the_history(players, decks):
    games = islice(random_game(5, players, decks, hoarding=0.6), 300)
    assert Took in check_samples_along(games, random.Random(1), every=15)


def test_samples_at_a_crowded_table_agree_with_restocks_and_passes():
    kinds = set()
    for seed in range(25):
        rng = random.Random(seed)
        games = islice(random_play(Game(Rules(players=7), seed), rng, hoarding=1), 120)
        kinds |= check_samples_along(games, rng, every=12)
    assert kinds >= {Restocked, MeldReturned, Passed}


@pytest.mark.parametrize("players", [2, 3, 6])
def test_samples_of_samples_and_of_partial_positions(players):
    rng = random.Random(players)
    for seed in range(6):
        *_, game = islice(random_game(seed, players), 20)
        now = game.position()
        game = Game.from_position(now | {"stock": now["stock"][:4]}, seed)
        for _ in range(6):
            *_, game = islice(random_play(game, rng, hoarding=1), 15)
            view = game.view(rng.randrange(players))
            game = view.sample(rng)
            assert game.view(view.seat) == view
            assert Game.from_position(game.position()).position() == game.position()
            for seat in range(players):
                assert set(view.known_cards(seat)) <= set(game.view(seat).hand)


def hands_in_samples(view, seat, samples=300):
    rng = random.Random(1)
    return Counter(c for _ in range(samples) for c in view.sample(rng).position()["hands"][seat])


def test_a_returned_meld_reaches_a_hand_only_by_a_draw():
    game = after(position("5C 5D 5H 5S 9C 2S", "2D 3D"), "meld 5C 5D 5H 5S", "play 9C")
    fives = {"5C", "5D", "5H", "5S"}
    assert not fives & hands_in_samples(game.view(0), 1).keys()
    game.apply("draw")
    assert fives <= hands_in_samples(game.view(0), 1).keys()


def test_a_seat_that_passed_holds_nothing_playable():
    start = position("JH 2S 3S", "2D 3D", "4C 5C", stock="", discard="")
    view = after(start, "play JH C", "pass").view(0)
    cards = hands_in_samples(view, 1)
    assert {card[-1] for card in cards} == {"D", "H", "S"}
    assert not any(card.startswith("J") for card in cards)


def test_unseen_cards_are_dealt_evenly():
    view = Game(Rules(), seed=1).view(0)
    counts = hands_in_samples(view, 1, samples=2200)
    assert sorted(counts) == sorted(texts(view.unseen()))
    assert 280 < min(counts.values()) <= max(counts.values()) < 420  # 350, give or take 17


def test_a_sample_depends_only_on_the_view_and_the_generator():
    one, other = (after(position("5H 9C", hand)).view(0) for hand in ("2D 3D", "KS QS"))
    assert one.sample(random.Random(1)).position() == other.sample(random.Random(1)).position()
