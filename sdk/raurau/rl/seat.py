"""The Gymnasium environment."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from raurau import sim
from raurau.bot import Bot
from raurau.errors import IllegalMove, quote
from raurau.game import Game
from raurau.moves import CATCH
from raurau.rl.common import (
    Observation,
    action_mask,
    checked_mode,
    observation_space,
    rewards_of,
)
from raurau.rules import Rules, fewest_decks
from raurau.runtime.generators import GlobalGenerators
from raurau.runtime.opponents import BotDriver, Opponent, drivers_for
from raurau.sim.arguments import check_rules
from raurau.view import View

AnyOpponent = Opponent | type[Bot]


def gym_env(
    opponents: AnyOpponent | Sequence[AnyOpponent] = "careful",
    rules: Rules | None = None,
    render_mode: str | None = None,
) -> "SeatEnv":
    """A Gymnasium environment of one seat.

    An opponent is a bot, its class, a name such as "house:master", or the path of a BOT. Give one
    for each other seat, or a single one for all of them.
    """
    if isinstance(opponents, str | PathLike | Bot | type):
        opponents = [opponents] * (check_rules(rules).players - 1 if rules else 1)
    bots = [each() if isinstance(each, type) else each for each in opponents]
    for bot in bots:
        if not isinstance(bot, str | PathLike | Bot):
            raise ValueError(f"an opponent is a bot, a name or a path, not {quote(bot)}")
    rules = check_rules(rules or Rules(len(bots) + 1, fewest_decks(len(bots) + 1)))
    if len(bots) != rules.players - 1:
        raise ValueError(f"the rules need {rules.players - 1} opponents, not {len(bots)}")
    return SeatEnv(bots, rules, render_mode)


class SeatEnv(gymnasium.Env[Any, Any]):
    """The learner gets a seat at random in each game, and bots play the others."""

    metadata = {"render_modes": ["ansi"], "render_fps": 1}  # noqa: RUF012 - as Gymnasium has it

    def __init__(self, bots: list[Opponent], rules: Rules, render_mode: str | None) -> None:
        self.rules, self.render_mode = rules, checked_mode(render_mode)
        self.observation_space = observation_space(rules)
        self.action_space = spaces.Discrete(len(sim.ACTIONS))
        self._drivers = drivers_for(bots, self._current_game)
        self._generators = GlobalGenerators(self._drivers)
        self._view: View | None = None

    def _current_game(self) -> Game:
        return self.game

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
            self._others = {(self._seat + 1 + n) % players: n for n in range(players - 1)}
            with self._generators:
                for seat, other in self._others.items():
                    own_seed = int(rng.integers(2**63))
                    self._generators.seed(other, own_seed)
                    self._drivers[other].start(self.game.view(seat), own_seed)
                self._let_others_play()
        return sim.observe(self.view), {"action_mask": action_mask(self.view)}

    def step(self, action: int) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Make the learner's move. An illegal one loses, since Gymnasium's tools use no mask."""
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
            with self._generators:
                self._let_others_play()
            reward = rewards_of(self.game)[self._seat] if self.game.is_over else 0.0
        info["action_mask"] = action_mask(self.view)
        return sim.observe(self.view), reward, not self.view.legal_moves, False, info

    def _let_others_play(self) -> None:
        game = self.game
        while (seat := game.to_move) is not None:
            if seat in self._others:
                move, call, _ = self._opponent_on(seat).decide(game.view(seat))
                game.apply(move, call)
            elif CATCH in game.legal_moves():
                game.apply(CATCH)
            else:
                break
        if game.is_over:
            for seat in self._others:
                self._opponent_on(seat).finish(seat, game.view(seat).history, game.places())
        self._view = game.view(self._seat)

    def _opponent_on(self, seat: int) -> BotDriver:
        self._generators.lend_to(self._others[seat])
        return self._drivers[self._others[seat]]

    def close(self) -> None:
        for driver in self._drivers:
            driver.close()

    def render(self) -> Any:
        return str(self.game) if self.render_mode else None


gymnasium.register("RauRau-v1", entry_point="raurau.rl:gym_env")
