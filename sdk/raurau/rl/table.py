"""The PettingZoo environment."""

from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv  # type: ignore[import-untyped]
from pettingzoo.utils.wrappers import OrderEnforcingWrapper  # type: ignore[import-untyped]

from raurau import sim
from raurau.game import Game
from raurau.rl.common import (
    Observation,
    action_mask,
    checked_mode,
    observation_space,
    rewards_of,
)
from raurau.rules import Rules
from raurau.sim.arguments import check_rules


def env(rules: Rules | None = None, render_mode: str | None = None) -> Any:
    """A PettingZoo AEC environment, by default of a duel. The agents are the seats."""
    return OrderEnforcingWrapper(TableEnv(check_rules(rules or Rules()), render_mode))


class TableEnv(AECEnv):  # type: ignore[misc]
    """Every seat is an agent. All are rewarded when the game ends, also those that went out."""

    metadata: ClassVar = {
        "name": f"raurau_v{sim.ENCODING_VERSION}",
        "render_modes": ["ansi"],
        "is_parallelizable": False,
    }

    def __init__(self, rules: Rules, render_mode: str | None) -> None:
        super().__init__()
        self.rules, self.render_mode = rules, checked_mode(render_mode)
        self.possible_agents = agents = [f"player_{seat}" for seat in range(rules.players)]
        self.action_spaces = {a: spaces.Discrete(len(sim.ACTIONS)) for a in agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=observation_space(rules),
                action_mask=spaces.Box(0, 1, (len(sim.ACTIONS),), np.int8),
            )
            for agent in agents
        }
        self._deals = np.random.default_rng()

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._deals = np.random.default_rng(seed)
        self.game = Game(self.rules, self._deals.bytes(16))
        self.agents = self.possible_agents.copy()
        self.agent_selection = self.agents[0]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = self.rewards.copy()
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = self.terminations.copy()
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}

    def observe(self, agent: str) -> dict[str, Observation]:
        view = self.game.view(self.possible_agents.index(agent))
        return {"observation": sim.observe(view), "action_mask": action_mask(view)}

    def step(self, action: int | None) -> None:
        game = self.game
        if game.to_move is None:
            self._was_dead_step(action)
            return
        game.apply(sim.move_of(action, game.view(game.to_move)))  # type: ignore[arg-type]
        if game.is_over:
            self.rewards = dict(zip(self.agents, rewards_of(game), strict=True))
            self.terminations = dict.fromkeys(self.agents, True)
            self._accumulate_rewards()
        else:
            self.agent_selection = self.agents[game.to_move]

    def render(self) -> str | None:
        return str(self.game) if self.render_mode else None

    def close(self) -> None:
        """It holds nothing. PettingZoo wants this wherever there is a `render`."""
