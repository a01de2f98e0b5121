"""Playouts: natively with one deck, and through the Python engine with several."""

import threading
from collections.abc import Iterable
from itertools import accumulate
from operator import or_
from random import Random

from raurau.bot import score_of
from raurau.driver import Driver
from raurau.errors import quote
from raurau.house import BOTS
from raurau.moves import Move
from raurau.sampling import Sampler
from raurau.sim import arguments
from raurau.sim.native import CKnowledge, Core, CSearch, c_game, c_move
from raurau.view import View

MOST_PLAYOUTS = 1_000_000
# Python sees Ctrl-C, or that a bot's time is up, only between calls.
_PLAYOUTS_PER_CALL = 20_000


def playouts(
    view: View,
    moves: Iterable[Move | str] | None = None,
    n: int = 1000,
    policy: str = "careful",
    seed: arguments.AnySeed = None,
) -> dict[Move, float]:
    """Each move with this seat's mean score over `n` games, played on from samples of the view.

    All moves, by default every legal one, meet the same samples. After the move every seat plays
    as the house bot `policy` does: "random", "greedy" or "careful".

        scores = sim.playouts(view, seed=self.rng)
        best = max(scores, key=scores.get)
    """
    arguments.check_to_move(view)
    tried = _moves_to_try(view, moves)
    n = arguments.count("n", n, 1, MOST_PLAYOUTS)
    arguments.policy_number(policy)
    key = arguments.key_of(seed)
    if not tried:
        return {}
    play = _native_totals if view.rules.decks == 1 else _python_totals
    totals = play(view, tried, n, policy, key)
    return {move: total / n for move, total in zip(tried, totals, strict=True)}


def _moves_to_try(view: View, moves: Iterable[Move | str] | None) -> list[Move]:
    if moves is None:
        return list(view.legal_moves)
    if isinstance(moves, str) or not isinstance(moves, Iterable):
        raise TypeError(f"moves must be a list of moves, not {quote(moves)}")
    return list(dict.fromkeys(arguments.legal_move(move, view) for move in moves))


class _Workspace(threading.local):
    """Each thread has its own, and searches without the interpreter's lock."""

    def __init__(self) -> None:
        self.core = Core()
        self.search = self.core.new(CSearch)


_workspace = _Workspace()


def _native_totals(view: View, moves: list[Move], n: int, policy: str, key: bytes) -> list[float]:
    core, search, count = _workspace.core, _workspace.search, len(moves)
    search.knowledge = c_knowledge(view._sampler)
    search.random = int.from_bytes(key[:8])
    search.moves[:count] = [c_move(move) for move in moves]
    search.totals[:count] = [0.0] * count
    samples = _PLAYOUTS_PER_CALL // count
    for done in range(0, n, samples):
        core.call(
            "playouts", search, count, min(samples, n - done), arguments.policy_number(policy)
        )
    return list(search.totals[:count])


def c_knowledge(sampler: Sampler) -> CKnowledge:
    oldest = [0, *accumulate((card.bit for card in sampler.loose), or_)]
    gaps = tuple((oldest[choices] & ~barred, seat) for seat, choices, barred in sampler.gaps)
    return CKnowledge(c_game(sampler.known), oldest[-1], gaps, len(gaps))


def _python_totals(view: View, moves: list[Move], n: int, policy: str, key: bytes) -> list[float]:
    rng, driver, totals = Random(key), Driver(BOTS[policy]()), [0.0] * len(moves)
    for _ in range(n):
        sample, choices = view.sample(rng), rng.getrandbits(64)
        for number, move in enumerate(moves):
            game = sample.clone()
            game.apply(move)
            driver.start(view, choices)
            while (seat := game.to_move) is not None:
                game.apply(driver.decide(game.view(seat)).move)
            totals[number] += score_of(game.places(), view.seat)
    return totals
