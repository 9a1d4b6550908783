"""The games as a Gymnasium `Env`, for one learner."""

from typing import Any

import gymnasium
import numpy as np

from tictac.core.game import Game, Position
from tictac.environments.episodes import RENDER_MODES, Episodes

METADATA = {"render_modes": list(RENDER_MODES), "render_fps": 2}


def plane_space(game: Game) -> gymnasium.spaces.Box:
    """The planes of a built-in game are 0 or 1. Those of any other have no known bounds."""
    largest = np.finfo(np.float32).max
    low, high = (-largest, largest) if game.parts.legal_plane is None else (0, 1)
    return gymnasium.spaces.Box(low, high, game.plane_shape, np.float32)


class Environment(gymnasium.Env):
    """An observation is the planes, from the mover's side, and an action is a move.

    The legal moves are in `info["action_mask"]`, and in `action_masks()` for Stable-Baselines3.
    The reward is what whoever acted has won since the last step. An illegal move loses.
    All chance, the rolls and the opponent's too, comes from `np_random`.
    """

    metadata = METADATA

    def __init__(self, episodes: Episodes) -> None:
        self._episodes, self.game = episodes, episodes.game
        self.render_mode = episodes.render_mode
        self.observation_space = plane_space(self.game)
        self.action_space = gymnasium.spaces.Discrete(self.game.move_count)
        super().reset(seed=episodes.seed)

    @property
    def position(self) -> Position:
        """The game as it stands."""
        return self._episodes.position

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[np.ndarray, dict]:
        super().reset(seed=seed)
        self._episodes.begin(self._next_seed())
        return self._episodes.planes(), self._info()

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict]:
        self._episodes.reseed(self._next_seed())
        mover = self.position.seat
        rewards, is_over = self._episodes.act(int(action))
        is_cut_off = self.position.is_cut_off
        has_ended = is_over and not is_cut_off
        return self._episodes.planes(), rewards[mover], has_ended, is_cut_off, self._info()

    def action_masks(self) -> np.ndarray:
        """Whether each move is legal."""
        return self._episodes.mask()

    def render(self) -> Any:
        return self.render_mode and self._episodes.render(self.render_mode)

    def close(self) -> None:
        self._episodes.close()

    def _next_seed(self) -> int:
        return int(self.np_random.integers(2**63))

    def _info(self) -> dict[str, Any]:
        if self.render_mode == "human":
            self.render()
        return {"action_mask": self.action_masks().astype(np.int8), "turn": self.position.turn}
