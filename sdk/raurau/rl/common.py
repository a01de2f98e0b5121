"""What the two environments share."""

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from raurau import sim
from raurau.bot import score_of
from raurau.errors import quote
from raurau.game import Game
from raurau.rules import Rules
from raurau.view import View

Observation = NDArray[np.int8]


def observation_space(rules: Rules) -> spaces.Box:
    return spaces.Box(0, rules.decks, (sim.OBSERVATION_SIZE,), np.int8)


def action_mask(view: View) -> Observation:
    return sim.legal_mask(view).view(np.int8)  # the type that `Discrete.sample` demands


def rewards_of(game: Game) -> list[float]:
    """Each seat's reward, from 1 for the winner to -1 for the last. They add up to 0."""
    places = game.places()
    return [2 * score_of(places, seat) - 1 for seat in range(len(places))]


def checked_mode(mode: str | None) -> str | None:
    if mode not in (None, "ansi"):
        raise ValueError(f"render_mode must be 'ansi' or None, not {quote(mode)}")
    return mode
