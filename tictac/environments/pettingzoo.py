"""The games as a PettingZoo `AECEnv`, with a learner in each seat."""

from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from tictac.core.game import Position
from tictac.environments.episodes import Episodes
from tictac.environments.gymnasium import METADATA, plane_space


class Environment(AECEnv):
    """`player_0` has the first seat. An observation has planes as `observation`, and `action_mask`.

    An agent that is not to move gets the rules' `waiting_planes`. Where there are none, it keeps
    the planes of its last turn, and has zeros before its first.

    The rewards are the changes in the players' returns. An illegal move loses.
    """

    metadata = METADATA | {"name": "tictac", "is_parallelizable": False}

    def __init__(self, episodes: Episodes) -> None:
        super().__init__()
        self._episodes, self.game = episodes, episodes.game
        self.render_mode = episodes.render_mode
        self.possible_agents = [f"player_{seat}" for seat in range(len(self.game.players))]
        count, planes = self.game.move_count, plane_space(self.game)
        seen: Any = {"observation": planes, "action_mask": spaces.Box(0, 1, (count,), np.int8)}
        self.observation_spaces = {agent: spaces.Dict(seen) for agent in self.possible_agents}
        self.action_spaces = {agent: spaces.Discrete(count) for agent in self.possible_agents}

    @property
    def position(self) -> Position:
        """The game as it stands."""
        return self._episodes.position

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Discrete:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Any = None) -> None:
        self._episodes.begin(seed)
        self.agents = list(self.possible_agents)
        self.rewards, self._cumulative_rewards = self._for_each(0.0), self._for_each(0.0)
        self.terminations, self.truncations = self._for_each(False), self._for_each(False)
        self.infos: dict[str, dict] = {agent: {} for agent in self.agents}
        self._last_seen = self._for_each(np.zeros(self.game.plane_shape, np.float32))
        self._pass_turn()

    def observe(self, agent: str) -> dict[str, np.ndarray]:
        player = self.game.players[self.possible_agents.index(agent)]
        planes = self._last_seen[agent]
        is_to_move = player == self.position.turn
        if not is_to_move and (view := getattr(self.game.rules, "waiting_planes", None)):
            planes = self.position.ask(view, player)
        mask = self._episodes.mask() & is_to_move
        return {"observation": np.array(planes, np.float32), "action_mask": mask.astype(np.int8)}

    def step(self, action: Any) -> None:
        mover = self.agent_selection
        if self.terminations[mover] or self.truncations[mover]:
            self._was_dead_step(action)
            return
        rewards, is_over = self._episodes.act(int(action))
        self.rewards = dict(zip(self.agents, rewards, strict=True))
        self.truncations = self._for_each(self.position.is_cut_off)
        self.terminations = self._for_each(is_over and not self.position.is_cut_off)
        self._cumulative_rewards[mover] = 0.0
        self._accumulate_rewards()
        self._pass_turn()

    def render(self) -> Any:
        return self.render_mode and self._episodes.render(self.render_mode)

    def close(self) -> None:
        self._episodes.close()

    def _for_each(self, value: Any) -> dict[str, Any]:
        return dict.fromkeys(self.agents, value)

    def _pass_turn(self) -> None:
        self.agent_selection = self.possible_agents[self.position.seat]
        self._last_seen[self.agent_selection] = self._episodes.planes()
        if self.render_mode == "human":
            self.render()
