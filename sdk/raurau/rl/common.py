"""What the two environments share."""

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from raurau import sim
from raurau.cards import write_cards
from raurau.errors import quote
from raurau.game import Game
from raurau.rules import Rules
from raurau.view import View

Observation = NDArray[np.int8]


def observation_space(rules: Rules) -> spaces.Box:
    return spaces.Box(0, rules.decks, (sim.OBSERVATION_SIZE,), np.int8)


def action_mask(view: View) -> Observation:
    return sim.legal_mask(view).view(np.int8)  # the type that `Discrete.sample` demands


def checked_mode(mode: str | None) -> str | None:
    if mode not in (None, "ansi"):
        raise ValueError(f"render_mode must be 'ansi' or None, not {quote(mode)}")
    return mode


def as_text(game: Game) -> str:
    views = [game.view(seat) for seat in range(game.rules.players)]
    melds = ", ".join(map(write_cards, views[0].melds))
    lines = [f"top: {views[0].top}  stock: {views[0].stock_size}  melds: {melds}"]
    for view in views:
        lines.append(f"{'>' if view.legal_moves else ' '} {view.seat}: {write_cards(view.hand)}")
    return "\n".join(lines)
