"""An author's value net, and the policies that the core can play by."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from raurau.errors import quote
from raurau.moves import Move
from raurau.sim import arguments
from raurau.sim.native import MOST_LAYERS, CPlan
from raurau.sim.observations import SIZES
from raurau.sim.workspace import MOST_WEIGHTS, NetSlot, Workspace, chunks, local
from raurau.view import View

POLICIES = ("random", "greedy", "careful")
MOST_UNITS = 512
# With the limits on layers and units, no sum can overflow, and so none can become NaN.
LARGEST_WEIGHT = 10_000
_UNITS_AT_ONCE = 32

Layer = tuple[NDArray[np.float32], NDArray[np.float32]]


class Net:
    """A small dense net that tells the score to expect from an afterstate, run natively.

    `weights` has each layer's matrix, of shape (inputs, units), and then its bias. Hidden layers
    have rectifiers, and the last has one unit with a sigmoid. The number of inputs tells the
    encoding. As a policy, the net makes the move whose afterstate it values most.

        net = sim.Net([matrix_1, bias_1, matrix_2, bias_2])
        scores = sim.playouts(view, n=16, policy=net, turns=2)
    """

    def __init__(self, weights: Iterable[ArrayLike]) -> None:
        self._layers = layers = _read_layers(weights)
        inputs = len(layers[0][0])
        self._encoding = next(number for number, size in SIZES.items() if size == inputs)
        self._widths = [inputs]
        blocks = []
        for matrix, bias in layers:
            width = -(-len(bias) // _UNITS_AT_ONCE) * _UNITS_AT_ONCE
            block = np.zeros((self._widths[-1] + 1, width), np.float32)
            block[: len(matrix), : len(bias)], block[-1, : len(bias)] = matrix, bias
            blocks.append(block.ravel())
            self._widths.append(width)
        self._packed = np.concatenate(blocks)
        if len(self._packed) > MOST_WEIGHTS:
            raise ValueError(f"a net has at most {MOST_WEIGHTS:,} weights: use fewer units")

    @property
    def encoding(self) -> int:
        """1 or 2: the encoding of the observations that it reads."""
        return self._encoding

    @property
    def weights(self) -> list[NDArray[np.float32]]:
        """A copy of what it was made from."""
        return [array.copy() for layer in self._layers for array in layer]

    def __repr__(self) -> str:
        sizes = [self._widths[0], *(len(bias) for _, bias in self._layers)]
        return f"<Net {'-'.join(map(str, sizes))} on encoding {self._encoding}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Net, (self.weights,)

    def __call__(self, observations: ArrayLike) -> NDArray[np.float32]:
        """The score to expect, from 0 to 1, for an observation or for each of an array of them."""
        seen, size = np.asarray(observations), self._widths[0]
        if seen.shape[-1:] != (size,):
            raise ValueError(
                f"this net reads encoding {self._encoding}, so observations must have {size} "
                f"numbers each, and not the shape {seen.shape}"
            )
        if seen.dtype != np.int8 and not np.isin(seen, range(-128, 128)).all():
            raise ValueError("observations must be whole numbers from -128 to 127, as observed")
        workspace, rows = local.workspace, seen.reshape(-1, size)
        address, values = self._load(workspace.judge), np.empty(len(rows), np.float32)
        for part, count in chunks(len(rows)):
            workspace.seen[:count, :size], workspace.seen[:count, size:] = rows[part], 0
            workspace.core.call("values", address, count, workspace.c_seen, workspace.c_values)
            values[part] = workspace.values[:count]
        return values.reshape(seen.shape[:-1])[()]

    def scores(self, view: View) -> dict[Move, float]:
        """Each legal move with the net's value of its afterstate, or the score that it settles."""
        arguments.check_to_move(view)
        workspace = local.workspace
        workspace.sample(view, 0)  # afterstates are the same in every sample
        search = workspace.search
        workspace.core.call("weigh", workspace.state, self._load(workspace.judge), search)
        count = len(view.legal_moves)
        return dict(zip(view.legal_moves, search.totals[:count], strict=True))

    def _load(self, slot: NetSlot) -> int:
        return slot.load(self._encoding, self._widths, self._packed)


Policy = str | Net


def house_policy(policy: str) -> int:
    if not (isinstance(policy, str) and policy in POLICIES):
        raise ValueError(
            f"policy must be a Net or one of {', '.join(POLICIES)}, not {quote(policy)}"
        )
    return POLICIES.index(policy)


def set_plan(
    workspace: Workspace, policy: Policy, turns: int | None = None, net: Net | None = None
) -> CPlan:
    """Check how games are to be played on, and put it into the workspace."""
    plan = workspace.plan
    if isinstance(policy, Net):
        plan.player = policy._load(workspace.player)
    else:
        plan.player, plan.policy = 0, house_policy(policy)
    if turns is None:
        if net is not None:
            raise ValueError("net scores playouts that are cut short, so it needs turns")
        plan.judge = 0
        return plan
    plan.turns = arguments.count("turns", turns, 0, 800)
    if net is not None and not isinstance(net, Net):
        raise TypeError(f"net must be a sim.Net, not {quote(net)}")
    if net is None and not plan.player:
        raise ValueError("playouts that are cut short need a Net to score them, as net or policy")
    plan.judge = plan.player if net is None or net is policy else net._load(workspace.judge)
    return plan


def _read_layers(weights: Iterable[ArrayLike]) -> list[Layer]:
    """Check the count and the shapes first, so that nothing too large is ever copied."""
    if isinstance(weights, str | bytes | np.ndarray | Mapping) or not isinstance(weights, Iterable):
        raise TypeError(
            f"weights must be a list: a matrix, its bias, and so on. Not {quote(weights)}"
        )
    most = 2 * MOST_LAYERS
    given = list(islice(weights, most + 1))
    if not given or len(given) % 2:
        raise ValueError(
            f"weights must be a matrix and a bias for each of 1 to {MOST_LAYERS} layers, "
            f"but there are {f'over {most}' if len(given) > most else len(given)} arrays"
        )
    layers, inputs = [], list(SIZES.values())
    for number, pair in enumerate(zip(given[::2], given[1::2], strict=True), 1):
        names = f"layer {number}'s matrix", f"layer {number}'s bias"
        matrix, bias = map(_as_array, names, pair)
        _check_shapes(f"layer {number}", matrix, bias, inputs)
        layers.append((_as_weights(names[0], matrix), _as_weights(names[1], bias)))
        inputs = [len(bias)]
    if inputs != [1]:
        raise ValueError(f"the last layer must have 1 unit, the score, not {inputs[0]}")
    return layers


def _as_array(name: str, values: ArrayLike) -> NDArray[Any]:
    with suppress(TypeError, ValueError):
        if (array := np.asarray(values)).dtype.kind in "biuf":
            return array
    raise ValueError(f"{name} must be one array of numbers, not {quote(values)}")


def _as_weights(name: str, array: NDArray[Any]) -> NDArray[np.float32]:
    if not (in_range := (array >= -LARGEST_WEIGHT) & (array <= LARGEST_WEIGHT)).all():
        place, value = np.argwhere(~in_range)[0].tolist(), array[~in_range][0]
        raise ValueError(
            f"{name} has {'NaN' if np.isnan(value) else value} at {place}, but weights must be "
            f"from -{LARGEST_WEIGHT} to {LARGEST_WEIGHT}: the training has probably diverged"
        )
    return array.astype(np.float32)


def _check_shapes(name: str, matrix: NDArray[Any], bias: NDArray[Any], inputs: list[int]) -> None:
    if matrix.ndim != 2 or len(matrix) not in inputs:
        transposed = matrix.ndim == 2 and matrix.shape[1] in inputs
        raise ValueError(
            f"{name}'s matrix must have the shape ({' or '.join(map(str, inputs))}, units), "
            f"not {matrix.shape}" + (". Transpose it, as PyTorch's need" if transposed else "")
        )
    units = matrix.shape[1]
    if not 1 <= units <= MOST_UNITS:
        raise ValueError(f"{name} must have 1 to {MOST_UNITS} units, not {units}")
    if bias.shape != (units,):
        raise ValueError(f"{name}'s bias must have the shape ({units},), not {bias.shape}")
