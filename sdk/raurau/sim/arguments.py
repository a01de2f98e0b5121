"""Reads the arguments that the simulator's calls share."""

import random
from numbers import Integral

from numpy import ndarray
from numpy.random import Generator

from raurau.errors import IllegalMove, quote
from raurau.moves import Move
from raurau.rules import Rules
from raurau.seeds import Seed, make_key
from raurau.validation import whole_number
from raurau.view import View

AnySeed = Seed | random.Random | Generator | None


def random_of(seed: AnySeed) -> int:
    """Start the core's generator from any kind of seed, or from `random`, which a match seeds."""
    return int.from_bytes(_key_of(seed)[:8])


def _key_of(seed: AnySeed) -> bytes:
    if seed is None:
        return random.randbytes(16)
    if isinstance(seed, random.Random):
        return seed.randbytes(16)
    if isinstance(seed, Generator):
        return seed.bytes(16)
    if isinstance(seed, Integral | float | str | bytes):
        return make_key(seed)
    raise TypeError(f"seed must be a number, text, bytes or a generator, not {quote(seed)}")


def count(name: str, value: object, low: int, high: int) -> int:
    """Check a whole number. It may be NumPy's, or an array of no dimensions as models give."""
    value = value[()] if isinstance(value, ndarray) else value
    if isinstance(value, Integral) and not isinstance(value, bool):
        value = int(value)
    return whole_number(name, value, low, high)


def check_rules(rules: Rules) -> Rules:
    if not isinstance(rules, Rules):
        raise TypeError(f"rules must be Rules, such as Rules(players=2), not {quote(rules)}")
    return rules


def check_view(view: View) -> None:
    if not isinstance(view, View):
        raise TypeError(f"view must be a View, such as game.view(seat), not {quote(view)}")


def check_to_move(view: View) -> None:
    check_view(view)
    if view.ended:
        raise IllegalMove("the game is over, so there is no move to make")
    if not view.legal_moves:
        raise IllegalMove(f"seat {view.seat} is not to move: use the view of the seat that is")


def legal_move(move: Move | str, view: View) -> Move:
    """The view's own object for a move or its text."""
    move = Move.parse(str(move) if isinstance(move, Move) else move)
    if move not in view.legal_moves:
        view.sample(random.Random(0)).apply(move)  # the engine says why
        raise IllegalMove(f"{move} is not among the view's legal moves")
    return view.legal_moves[view.legal_moves.index(move)]
