"""Trying each move out on samples of a view."""

from collections.abc import Iterable

from raurau.errors import quote
from raurau.moves import Move
from raurau.sim import arguments
from raurau.sim.net import Net, Policy, set_plan
from raurau.sim.packing import c_move
from raurau.sim.workspace import local
from raurau.view import View

MOST_PLAYOUTS = 1_000_000
# Python sees Ctrl-C, or that a bot's time is up, only between calls.
_PLAYOUTS_PER_CALL = 20_000
_NET_PLAYOUTS_PER_CALL = 100


def playouts(
    view: View,
    moves: Iterable[Move | str] | None = None,
    n: int = 1000,
    policy: Policy = "careful",
    seed: arguments.AnySeed = None,
    *,
    turns: int | None = None,
    net: Net | None = None,
) -> dict[Move, float]:
    """Each move with this seat's mean score over `n` games, played on from samples of the view.

    All moves, by default every legal one, meet the same samples. After the move every seat plays
    by `policy`: a `Net`, or the house bot "random", "greedy" or "careful". With `turns`, a game
    stops at this seat's first decision after so many turns, and is scored by `net`, which by
    default is the policy.

        scores = sim.playouts(view, seed=self.rng)
        best = max(scores, key=scores.get)
    """
    arguments.check_to_move(view)
    tried = _moves_to_try(view, moves)
    n = arguments.count("n", n, 1, MOST_PLAYOUTS)
    workspace = local.workspace
    search, plan, count = workspace.search, set_plan(workspace, policy, turns, net), len(tried)
    search.random = arguments.random_of(seed)
    if not tried:
        return {}
    workspace.load_view(view)
    search.moves[:count] = [c_move(move) for move in tried]
    search.totals[:count] = [0.0] * count
    per_call = _NET_PLAYOUTS_PER_CALL if plan.player or plan.judge else _PLAYOUTS_PER_CALL
    samples = max(per_call // count, 1)
    for done in range(0, n, samples):
        workspace.core.call("playouts", search, count, min(samples, n - done), plan)
    return {move: total / n for move, total in zip(tried, search.totals[:count], strict=True)}


def _moves_to_try(view: View, moves: Iterable[Move | str] | None) -> list[Move]:
    if moves is None:
        return list(view.legal_moves)
    if isinstance(moves, str) or not isinstance(moves, Iterable):
        raise TypeError(f"moves must be a list of moves, not {quote(moves)}")
    return list(dict.fromkeys(arguments.legal_move(move, view) for move in moves))
