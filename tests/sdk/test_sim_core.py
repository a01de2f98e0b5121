"""The C core beside the Python engine, which defines it."""

import json
import random
from collections import Counter
from ctypes import c_int8, c_int32, c_uint64
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from raurau import DECK, Game, Meld, MeldReturned, Restocked, Rules, Took, cards_that_fit, sim
from raurau.bot import score_of
from raurau.cards import cards_in, write_cards
from raurau.house import BOTS, CarefulBot
from raurau.melds import SHAPES
from raurau.sim.native import MOST_INPUTS, MOST_MOVES, Core, CPlan, CTable
from raurau.sim.net import POLICIES
from raurau.sim.packing import c_game, c_move, piles_of, position_of, state_of
from support.games import after, position, random_game, random_move, random_rules

CASES = json.loads(Path(__file__).with_name("rule-cases.json").read_bytes())["cases"]


class Twins:
    """One game in both engines. The Python one shuffles as the native one just has."""

    def __init__(self, game):
        self.game, self.core = game, Core()
        self.table, self.words = self.core.new(CTable), self.core.new(c_uint64 * MOST_MOVES)
        self.number, self.plan = self.core.new(c_int32 * 1), self.core.new(CPlan)
        self.seen = self.core.new(c_int8 * MOST_INPUTS)
        self.table.game = c_game(game._state)
        self.native = self.table.game
        game._state.shuffle = self.shuffle

    def shuffle(self, _, cards):
        stock = [DECK[index] for index in piles_of(self.native)[0][: self.native.stock_size]]
        assert Counter(stock) <= Counter(cards)
        return stock + list((Counter(cards) - Counter(stock)).elements())  # the rest was drawn

    def apply(self, move, call=True):
        move = self.game._find_legal(move)
        self.core.call("apply", self.native, c_move(move), call)
        self.game.apply(move, call)

    def bits(self, count):
        return np.unpackbits(np.frombuffer(self.words, np.uint8), count=count, bitorder="little")

    def check_rules(self):
        game, native = self.game, self.native
        assert position_of(native, game.rules) == game.position()
        assert native.fits == game._state.fits
        count = self.core.call("legal_moves", native, self.words)
        assert self.words[:count] == [c_move(move) for move in game.legal_moves()]
        if game.is_over:
            for seat in range(game.rules.players):
                self.core.call("score", native, seat, self.words)
                assert np.frombuffer(self.words)[0] == score_of(game.places(), seat)

    def check_encoding(self, seat):
        self.number[0] = seat
        for encoding in (1, 2):
            self.core.call("encode", self.table, 1, self.number, encoding, self.seen)
            expected = sim.observe(self.game.view(seat), encoding)
            assert (np.asarray(self.seen)[: len(expected)] == expected).all()
        if not self.game.is_over:
            self.core.call("legal_mask", self.native, self.words)
            mask = sim.legal_mask(self.game.view(self.game.to_move))
            assert (self.bits(len(sim.ACTIONS)) == mask).all()

    def house_move(self, policy, view):
        self.plan.policy = POLICIES.index(policy)
        self.core.call("choose", self.table, 1, self.plan, self.number)
        return sim.move_of(self.number[0], view)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_rule_case(case):
    twins = Twins(Game.from_position(case["position"], seed=1))
    twins.check_rules()
    for step in case["moves"]:
        twins.apply(step["move"], step["call"])
        twins.check_rules()


@pytest.mark.parametrize(
    ("players", "decks"), [*((players, 1) for players in range(2, 8)), (2, 4), (3, 3), (8, 2)]
)
@pytest.mark.parametrize(
    "seeds", [range(1), pytest.param(range(1, 9), marks=pytest.mark.slow)], ids=["few", "many"]
)
def test_random_games_are_the_same_after_every_move(players, decks, seeds):
    for seed in seeds:
        rng = random.Random(f"{players}/{seed}")
        twins = Twins(game := Game(random_rules(rng, players, decks), seed))
        while not game.is_over:
            view = game.view(game.to_move)
            if view.asking is None:
                assert twins.house_move("careful", view) == CarefulBot().choose(view)
            twins.apply(random_move(game, rng, (seed + players) % 3 / 2), call=rng.random() < 0.8)
            twins.check_rules()
            twins.check_encoding(rng.randrange(players))


def test_every_meld_and_every_card_that_fits_it():
    for mask, meld in SHAPES.items():
        rest = [str(card) for card in DECK if not card.bit & mask]
        text = write_cards(meld)
        twins = Twins(game := after(position(text, rest[0], stock="", discard="")))
        twins.check_rules()
        twins.check_encoding(0)
        twins.apply(Meld(meld))
        twins.check_rules()
        if game.view(1).melds:
            fits = write_cards(cards_that_fit(meld))
            other = next(card for card in rest if card not in fits.split())
            twins = Twins(after(position(fits, other, stock="", discard="", melds=[text])))
            twins.check_rules()
            twins.check_encoding(0)


@pytest.mark.parametrize("policy", ["random", "greedy"])
@pytest.mark.parametrize(
    "start",
    [
        position("JH JS 5H 9C 8D 2S", "2D", melds=["5D 6D 7D", "8C 8H 8S"]),
        position("5H 5C 5D 5S 6H 7H 8H JD", "2D"),
        position("5H 6H 7H 7C", "2D", discard="7S", pending_draw=2),
        position("2S 3S 4S", "2D", stock="", discard="KH"),
        position("2S 8D", "2D", stock="", melds=["5D 6D 7D"], maumau_done=True),
        position("2S", "2D", stock=""),
        position("5H 5H 6H 7H JD JD 8C", "2D", melds=["8D 8H 8S"], rules={"decks": 2}),
    ],
)
def test_a_policy_chooses_as_often_as_its_house_bot(policy, start):
    twins, bot, tries = Twins(game := after(start)), BOTS[policy](), 400
    bot.rng.seed(1)
    view = game.view(0)
    native = Counter(twins.house_move(policy, view) for _ in range(tries))
    assert native.keys() == {bot.choose(view) for _ in range(tries)}
    even = tries / len(native)
    assert all(abs(count - even) < 4 * even**0.5 for count in native.values())


def native_samples(view, count):
    batch = sim.Batch.from_view(view, count, seed=1)
    return (state_of(table.game, view.rules) for table in batch._tables)


def cards_of(state):
    piles = [*map(cards_in, (*state.hands, *state.melds)), state.stock, state.discard]
    return [card for pile in piles for card in pile]


def places_of(states):
    """How often each card is in each hand, and in the stock."""
    return Counter(
        (place, card)
        for state in states
        for place, cards in enumerate([*map(cards_in, state.hands), state.stock])
        for card in cards
    )


def telling_views():
    """Views after a take, a returned meld, a restock and passes, some of which lack cards."""
    yield after(position("5H 6S", "2D 3D")).view(0)
    passes = position("5H 6S", "2D 3S 8S", "4C 9D", stock="", discard="KH", turn=1)
    yield after(passes, "pass", "pass").view(0)
    passes = position(
        "5H 6S", "2D 2D 8S", "4C 9D", stock="", discard="KH", turn=1, rules={"decks": 2}
    )
    yield after(passes, "pass", "pass").view(0)
    for kind, (players, decks) in product((Took, MeldReturned, Restocked), ((5, 1), (8, 2))):
        games = (each for seed in range(40) for each in random_game(seed, players, decks, 0.7))
        game = next(game for game in games if kind in map(type, game.history))
        yield game.view(game.to_move)
        for _ in range(4):
            game.apply(game.legal_moves()[-1])
        yield game.view(game.to_move)


def test_samples_deal_each_card_where_and_as_often_as_view_sample_does():
    rng, count = random.Random(1), 300
    for view in telling_views():
        native = places_of(native_samples(view, count))
        python = places_of(view.sample(rng)._state for _ in range(count))
        for key in native | python:
            assert abs(native[key] - python[key]) <= 5 * (native[key] + python[key]) ** 0.5
            if view.rules.decks == 1:
                assert (native[key] == count) == (python[key] == count) or python[key] > count - 9


def test_samples_keep_to_every_gap():
    for view in telling_views():
        sampler = view._sampler
        for state in native_samples(view, 50):
            assert tuple(map(int.bit_count, state.hands)) == view.hand_sizes
            assert len(state.stock) == view.stock_size
            assert Counter(cards_of(state)) <= Counter(DECK * view.rules.decks)
            for seat, hand in enumerate(state.hands):
                known = sampler.known.hands[seat]
                allowed = {
                    card
                    for gap in sampler.gaps
                    for card in sampler.loose[: gap.choices]
                    if gap.seat == seat and not card.bit & gap.barred
                }
                held, known = Counter(cards_in(hand)), Counter(cards_in(known))
                assert known <= held
                assert set(held - known) <= allowed


def test_native_deals_are_fair():
    batch = sim.Batch(Rules(players=2), 20_000, seed=1)
    for seat in range(2):
        seen = batch.observe(seat)
        for part, share in (("hand", 7 / 52), ("top", 1 / 52)):
            shares = seen[:, sim.OBSERVATION[part]].mean(axis=0)
            assert np.abs(shares - share).max() < 4.5 * (share / len(batch)) ** 0.5
