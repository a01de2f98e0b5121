"""The Gymnasium environment."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from raurau import sim
from raurau.bot import Bot
from raurau.driver import Driver
from raurau.errors import IllegalMove, quote
from raurau.game import Game
from raurau.house import BOTS
from raurau.moves import CATCH
from raurau.rl.common import Observation, action_mask, as_text, checked_mode, observation_space
from raurau.rules import Rules
from raurau.sim.arguments import check_rules
from raurau.sim.tables import rewards_of
from raurau.view import View

Opponent = str | Bot | type[Bot]


def gym_env(
    opponents: Opponent | Sequence[Opponent] = "careful",
    rules: Rules | None = None,
    render_mode: str | None = None,
) -> "SeatEnv":
    """A Gymnasium environment of one seat. Opponents are bots or house bots' names.

    Give one for each other seat, or a single name or class for all of them.
    """
    if isinstance(opponents, str | Bot | type):
        opponents = [opponents] * (check_rules(rules).players - 1 if rules else 1)
    bots = [_as_bot(opponent) for opponent in opponents]
    rules = check_rules(rules or Rules(players=len(bots) + 1, decks=1 if len(bots) < 7 else 2))
    if len(bots) != rules.players - 1:
        raise ValueError(f"the rules need {rules.players - 1} opponents, not {len(bots)}")
    if len(set(map(id, bots))) != len(bots):
        raise ValueError("one bot object cannot sit on two seats: make one for each")
    return SeatEnv(bots, rules, render_mode)


def _as_bot(opponent: Opponent) -> Bot:
    found = BOTS.get(opponent.removeprefix("house:")) if isinstance(opponent, str) else opponent
    bot = found() if isinstance(found, type) else found
    if not isinstance(bot, Bot):
        raise ValueError(f"an opponent is a bot or one of {', '.join(BOTS)}, not {quote(opponent)}")
    return bot


class SeatEnv(gymnasium.Env[Any, Any]):
    """The learner gets a seat at random in each game, and bots play the others."""

    metadata = {"render_modes": ["ansi"], "render_fps": 1}  # noqa: RUF012 - as Gymnasium has it

    def __init__(self, bots: list[Bot], rules: Rules, render_mode: str | None) -> None:
        self.rules, self.render_mode = rules, checked_mode(render_mode)
        self.observation_space = observation_space(rules)
        self.action_space = spaces.Discrete(len(sim.ACTIONS))
        self._drivers = [Driver(bot) for bot in bots]
        self._view: View | None = None

    @property
    def view(self) -> View:
        """What the learner's seat knows now."""
        if self._view is None:
            raise gymnasium.error.ResetNeeded("there is no game yet: call reset()")
        return self._view

    def action_masks(self) -> NDArray[np.bool_]:
        """The legal actions, under the name that sb3-contrib looks for."""
        return sim.legal_mask(self.view)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        players, rng = self.rules.players, self.np_random
        self._view = None
        while not (self._view and self._view.legal_moves):  # it can lose before its first turn
            self.game, self._seat = Game(self.rules, rng.bytes(16)), int(rng.integers(players))
            self._others = {(self._seat + n) % players: d for n, d in enumerate(self._drivers, 1)}
            for seat, driver in self._others.items():
                driver.start(self.game.view(seat), int(rng.integers(2**63)))
            self._let_others_play()
        return sim.observe(self.view), {"action_mask": action_mask(self.view)}

    def step(self, action: int) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Gymnasium's tools step without a mask, so an illegal action loses, as in a match."""
        if not self.view.legal_moves:
            raise gymnasium.error.ResetNeeded("the game is over: call reset()")
        info: dict[str, Any] = {}
        try:
            move = sim.move_of(action, self.view)
        except IllegalMove as error:
            self._view = replace(self.view, legal_moves=())
            reward, info["illegal"] = -1.0, str(error)
        else:
            self.game.apply(move)
            self._let_others_play()
            reward = rewards_of(self.game)[self._seat] if self.game.is_over else 0.0
        info["action_mask"] = action_mask(self.view)
        return sim.observe(self.view), reward, not self.view.legal_moves, False, info

    def _let_others_play(self) -> None:
        game = self.game
        while (seat := game.to_move) is not None:
            if seat in self._others:
                move, call, _ = self._others[seat].decide(game.view(seat))
                game.apply(move, call)
            elif CATCH in game.legal_moves():
                game.apply(CATCH)
            else:
                break
        if game.is_over:
            for seat, driver in self._others.items():
                driver.finish(seat, game.view(seat).history, game.places())
        self._view = game.view(self._seat)

    def render(self) -> Any:
        return as_text(self.game) if self.render_mode else None
