"""What must hold throughout seeded random games, at every table size and under house rules."""

import json
import pickle
import random
from collections import Counter
from itertools import combinations, islice

import pytest

from raurau import DECK, RANKS, SUITS, End, Game, IllegalMove, Move, Replay, Rules, View
from raurau.record import Recorder
from raurau.replay import Player
from support.games import TABLES, after, position, random_game, random_move, random_rules, texts


def is_meld(cards):
    ranks, suits = [card[:-1] for card in cards], {card[-1] for card in cards}
    if len(cards) < 3 or len(set(cards)) < len(cards):
        return False
    line = [*RANKS, "A"]
    runs = [set(line[low : low + len(cards)]) for low in range(15 - len(cards))]
    return len(set(ranks)) == 1 or (len(suits) == 1 and set(ranks) in runs)


def plain_romme_moves(hand, melds):
    line = [*RANKS, "A"]
    sets = [
        [r + s for s in suits] for r in RANKS for n in (3, 4) for suits in combinations(SUITS, n)
    ]
    runs = [
        [rank + suit for rank in line[low:high]]
        for suit in SUITS
        for low in range(12)
        if line[low] + suit in hand
        for high in range(low + 3, 15 if low > 1 else 14)
    ]
    # Only the runs from Ace to Ace, and from 2 to Ace, are left out above: both are A to K.
    moves = {"meld " + " ".join(cards) for cards in sets + runs if hand.issuperset(cards)}
    for index, meld in enumerate(melds):
        moves |= {f"layoff {card} {index}" for card in hand if is_meld([*meld, card])}
    return moves


def goes_on_the_pile(card, now):
    rules, rank = now["rules"], card[:-1]
    if now["pending_draw"]:
        return rank == rules["draw_two"]
    if not now["discard"]:
        return True
    top = now["discard"][-1]
    if rank == rules["wish"]:
        return top[:-1] not in (rules["draw_two"], rules["skip"])
    return card[-1] == now["wish"] if now["wish"] else rank == top[:-1] or card[-1] == top[-1]


def plain_legal_moves(now):
    """The rules once more, slowly and on text, sharing nothing with the engine."""
    if now["ended"] or now["asking"] is not None:
        return set() if now["ended"] else {"catch", "ignore"}
    rules, hand, discard = now["rules"], set(now["hands"][now["turn"]]), now["discard"]
    romme = set() if now["romme_done"] else plain_romme_moves(hand, now["melds"])
    if now["maumau_done"]:
        assert romme, "the turn should have ended by itself"
        return romme | {"end"}
    moves = set()
    for card in (card for card in hand if goes_on_the_pile(card, now)):
        wishes = [f" {suit}" for suit in SUITS] if card[:-1] == rules["wish"] else [""]
        moves |= {f"play {card}{wish}" for wish in wishes}
    if now["pending_draw"] or now["stock"] or len(discard) > 1:
        moves.add("draw")
    action_ranks = [rules[effect] for effect in ("draw_two", "wish", "reverse", "skip")]
    if discard and not now["pending_draw"] and discard[-1][:-1] not in action_ranks:
        moves.add("take")
    return (moves or {"pass"}) | romme


@pytest.mark.parametrize(("players", "decks"), TABLES)
def test_every_position_of_a_game(players, decks):
    for game in random_game(1, players, decks, hoarding=0.2):
        now = game.position()
        piles = (*now["hands"], *now["melds"], now["stock"], now["discard"])
        assert Counter(card for pile in piles for card in pile) == Counter(texts(DECK) * decks)
        assert sorted(texts(game.legal_moves())) == sorted(plain_legal_moves(now))
        copy = Game.from_position(json.loads(json.dumps(now)))
        assert (copy.position(), copy.legal_moves()) == (now, game.legal_moves())


def test_legal_moves_of_large_hands():
    rng = random.Random(1)
    for size in [*range(10, 52), 51, 51]:
        cards = texts(rng.sample(DECK, 52))
        game = after(position(" ".join(cards[:size]), cards[-1], stock="", discard=""))
        assert sorted(texts(game.legal_moves())) == sorted(plain_legal_moves(game.position()))


def test_every_game_ends_with_sound_places():
    endings = Counter()
    for players, decks in [*TABLES, *[(7, 1)] * 10]:
        *_, game = random_game(endings.total(), players, decks, endings.total() % 3 / 2)
        now, places = game.position(), game.places()
        endings[now["ended"]] += 1
        assert (game.to_move, game.legal_moves()) == (None, [])
        assert now["turns"] <= 100 * players
        assert [places[seat] for seat in now["finished"]] == [*range(1, len(now["finished"]) + 1)]
        assert places == [1 + sum(other < place for other in places) for place in places]
    assert endings.keys() >= {"out", "turn_limit"}


@pytest.mark.parametrize(("players", "decks"), TABLES[::2])
def test_a_replay_reproduces_the_game(players, decks):
    rng = random.Random(players * decks)
    rules = random_rules(rng, players, decks)
    recorder, positions = Recorder(rules, b"k" * 16, 0, range(players)), []
    while not recorder.is_over:
        recorder.apply(random_move(recorder.game, rng, 0.2), call=rng.random() < 0.7)
        positions.append(recorder.game.position())
    replay = Replay(rules, (Player("bot", b"key"),) * players, (recorder.finish(),))
    loaded = Replay.loads(replay.dumps())
    steps = list(loaded.games[0].steps())
    assert loaded == replay
    assert [step.game.position() for step in steps] == positions
    assert tuple(event for step in steps for event in step.events) == recorder.game.history


def with_hidden_cards_swapped(now, seat, rng):
    hidden = [now["stock"], *(hand for other, hand in enumerate(now["hands"]) if other != seat)]
    cards = [card for pile in hidden for card in pile]
    rng.shuffle(cards)
    for pile in hidden:
        pile[:] = [cards.pop() for _ in pile]
    return Game.from_position(now)


@pytest.mark.parametrize(("players", "decks"), TABLES[::4])
def test_a_view_does_not_depend_on_hidden_cards(players, decks):
    rng = random.Random(1)
    for game in islice(random_game(2, players, decks), 0, 300, 4):
        seat = rng.choice([game.to_move or 0, rng.randrange(players)])
        view = game.view(seat)
        swapped = with_hidden_cards_swapped(game.position(), seat, rng).view(seat)
        assert view == View(**vars(swapped) | {"history": view.history})
        for seen, real in zip(view.history, game.history, strict=True):
            is_secret = str(real).startswith("Drew") and real.seat != seat
            assert str(seen) == (f"Drew {real.seat} {real.count}" if is_secret else str(real))


@pytest.mark.parametrize("first", ["draw", "take", "play 9C"])
def test_an_end_leaves_no_trace_for_others(first):
    declined = after(position("9C 4S 5S 6S", "2D 3D"), first, End())
    had_no_meld = after(position("9C 4S 5S QS", "2D 3D"), first)
    assert declined.view(1) == had_no_meld.view(1)


@pytest.mark.parametrize("players", [2, 5])
def test_an_illegal_move_changes_nothing(players):
    rng, seen = random.Random(1), {Move.parse("pass")}
    for game in islice(random_game(3, players), 150):
        seen.update(game.legal_moves())
        before = game.position(), game.history, game.legal_moves()
        illegal = sorted(seen.difference(game.legal_moves()), key=str)
        for move in rng.sample(illegal, min(len(illegal), 10)):
            with pytest.raises(IllegalMove, match=rf"{move} is illegal: \w+ "):
                game.apply(move)
        assert (game.position(), game.history, game.legal_moves()) == before


def test_clones_and_views_are_independent_of_the_game():
    rng = random.Random(1)
    for game in islice(random_game(4, 3), 0, 120, 10):
        view, clone = game.view(0), game.clone()
        before, saved = (game.position(), game.history), pickle.dumps(clone.view(0))
        clone_view, moves = clone.view(0), []
        while not clone.is_over:
            moves.append(random_move(clone, rng, 0))
            clone.apply(moves[-1])
        game.legal_moves().clear()
        assert (game.position(), game.history) == before
        assert view == clone_view == game.view(0) == pickle.loads(saved)
        twin = pickle.loads(pickle.dumps(game))
        for move in moves:
            twin.apply(move)
        assert twin.position() == clone.position()


def test_the_seed_decides_the_deal():
    deals = [Game(Rules(), seed).position() for seed in (1, 1, 2, None, None, "\udc80")]
    assert deals[0] == deals[1]
    assert len({str(deal) for deal in deals}) == 5
