"""The simulator: the rules at native speed, for search and learning.

    from raurau import sim

    scores = sim.playouts(view, n=1000)

The names here are public. The modules of this package are internal.
"""

from raurau.sim.actions import ACTIONS, action_of, move_of
from raurau.sim.batch import Batch
from raurau.sim.net import Net
from raurau.sim.observations import (
    ENCODING_VERSION,
    OBSERVATION,
    OBSERVATION_SIZE,
    SUMMARY,
    SUMMARY_SIZE,
    legal_mask,
    observe,
)
from raurau.sim.search import playouts
from raurau.sim.state import State

__all__ = [
    "ACTIONS",
    "ENCODING_VERSION",
    "OBSERVATION",
    "OBSERVATION_SIZE",
    "SUMMARY",
    "SUMMARY_SIZE",
    "Batch",
    "Net",
    "State",
    "action_of",
    "legal_mask",
    "move_of",
    "observe",
    "playouts",
]
