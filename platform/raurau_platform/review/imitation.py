"""Models of how players play, and playouts by those models. The other half is core/imitation.c.

What a move is worth depends on how its player goes on. So each player gets a `Style`, fitted to
their own decisions, and a move is played out with every seat in its player's style.
"""

import threading
from collections.abc import Sequence
from ctypes import Structure, c_double, c_float, c_int32, c_uint64, sizeof
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from raurau import Game, View
from raurau.cards import ALL, mask_of
from raurau.house.expert_features import refused_cards
from raurau.sim.native import MOST_MOVES, CKnowledge, Core, compile_module
from raurau.sim.packing import c_game, c_knowledge, c_move, copies_of
from raurau_platform.review.habits import Choice

FEATURES = 64
_PULL_TO_ZERO = 0.01  # keeps the weights finite for a player who never breaks a rule
_NEWTON_STEPS = 14

Features = NDArray[np.float32]
"""A row for each legal move."""


@dataclass(frozen=True)
class Style:
    weights: NDArray[np.float64]
    """The odds of a move are exp(features @ weights)."""
    call_rate: float


def fit_style(decisions: Sequence[tuple[Features, int]], call_rate: float) -> Style:
    """The style that makes these decisions likeliest. Each has the number of the chosen move."""
    rows = np.concatenate([features for features, _ in decisions]).astype(np.float64)
    sizes = [len(features) for features, _ in decisions]
    starts = np.cumsum([0, *sizes[:-1]])
    rows -= np.repeat(rows[starts + [chosen for _, chosen in decisions]], sizes, axis=0)

    def loss_and_odds(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        odds = np.exp(np.minimum(rows @ weights, 100))
        sums = np.add.reduceat(odds, starts)
        loss = np.log(sums).sum() + _PULL_TO_ZERO * weights @ weights / 2
        return loss, odds / np.repeat(sums, sizes)

    weights = np.zeros(FEATURES)
    loss, chances = loss_and_odds(weights)
    for _ in range(_NEWTON_STEPS):
        weighted = rows * chances[:, None]
        means = np.add.reduceat(weighted, starts)
        curvature = weighted.T @ rows - means.T @ means + _PULL_TO_ZERO * np.eye(FEATURES)
        step = np.linalg.solve(curvature, means.sum(axis=0) + _PULL_TO_ZERO * weights)
        while (tried := loss_and_odds(weights - step))[0] > loss:
            step /= 2
        weights, (loss, chances) = weights - step, tried
    return Style(weights, call_rate)


def describe_moves(game: Game) -> Features:
    """The features of the legal moves. They use nothing that the mover cannot know."""
    request = _native.request
    request.knowledge.known = c_game(game._state)
    _note_refusals(game.view(game.to_move or 0))
    return _native.features[: _native.core.call("describe_moves", request)].copy()


def scores_by_view(
    view: View, choices: Sequence[Choice], styles: Sequence[Style], playouts: int
) -> list[float]:
    """The mover's mean score after each choice, with the cards that it cannot see dealt anew."""
    return _scores(c_knowledge(view), view, choices, styles, playouts)


def scores_by_hands(
    game: Game, choices: Sequence[Choice], styles: Sequence[Style], playouts: int
) -> list[float]:
    """The same with the hands as they really were. Only the stock is shuffled."""
    known, stock = c_game(game._state), mask_of(game._state.stock)
    known.stock_size = 0
    knowledge = CKnowledge(known, stock & ALL, loose_copies=copies_of(stock))
    return _scores(knowledge, game.view(game.to_move or 0), choices, styles, playouts)


def _scores(
    knowledge: CKnowledge, view: View, choices: Sequence[Choice], styles: Sequence[Style], n: int
) -> list[float]:
    request, count = _native.request, len(choices)
    # A position gets the same figure each time, and a longer look at it is a fresh one.
    request.knowledge, request.random = knowledge, hash((mask_of(view.hand), view.turns, n))
    _note_refusals(view)
    for own, style in zip(request.styles, styles, strict=False):
        np.asarray(own.weights)[:], own.call_rate = style.weights, style.call_rate
    request.moves[:count] = [c_move(choice.move) for choice in choices]
    request.calls[:count] = [choice.call for choice in choices]
    _native.core.call("play_out", request, count, n)
    return [total / n for total in request.totals[:count]]


def _note_refusals(view: View) -> None:
    for seat in range(view.rules.players):
        _native.request.refused[seat] = refused_cards(view, seat)


class _CStyle(Structure):
    _fields_ = (("weights", c_float * FEATURES), ("call_rate", c_float))


class _CRequest(Structure):
    _fields_ = (
        ("knowledge", CKnowledge),
        ("refused", c_uint64 * 8),
        ("styles", _CStyle * 8),
        ("random", c_uint64),
        ("moves", c_uint64 * MOST_MOVES),
        ("calls", c_int32 * MOST_MOVES),
        ("totals", c_double * MOST_MOVES),
        ("features", c_float * FEATURES * MOST_MOVES),
    )


_MODULE = compile_module(Path(__file__).with_name("imitation.wasm"))


class _Native(threading.local):
    def __init__(self) -> None:
        self.core = Core(sizeof(_CRequest), _MODULE)
        self.request = self.core.new(_CRequest)
        self.features: Features = np.asarray(self.request.features)


_native = _Native()
