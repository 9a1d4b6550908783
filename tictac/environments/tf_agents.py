"""The games as a tf-agents `PyEnvironment`."""

from typing import Any

import numpy as np

import tictac.environments.tf_agents_compat  # noqa: F401

# isort: split
from tf_agents.environments import py_environment
from tf_agents.specs import array_spec
from tf_agents.trajectories import time_step

from tictac.core.game import Position
from tictac.environments.episodes import Episodes


class Environment(py_environment.PyEnvironment):
    """An observation is the planes, from the mover's side, and an action is a move.

    Where the planes do not show the legal moves, it is a dict of `planes` and `legal`. The reward
    is what whoever acted has won since the last step. An illegal move loses. In self-play an
    extra turn has a discount of -1, which undoes an agent's own negative discount.
    """

    def __init__(self, episodes: Episodes) -> None:
        super().__init__(handle_auto_reset=True)
        self._episodes, self.game = episodes, episodes.game
        self._legal_plane = self.game.parts.legal_plane

    @property
    def position(self) -> Position:
        """The game as it stands."""
        return self._episodes.position

    def split_observation(self, observation: Any) -> tuple[Any, Any]:
        """The planes and the legal moves: an `observation_and_action_constraint_splitter`."""
        import tensorflow as tf

        if isinstance(observation, dict):
            return observation["planes"], observation["legal"]
        if isinstance(observation, tf.TensorSpec | array_spec.ArraySpec):
            return observation, tf.TensorSpec([self.game.move_count], tf.int32)
        legal = observation[..., self._legal_plane]
        if isinstance(observation, np.ndarray):
            return observation, legal.reshape(*legal.shape[:-2], -1).astype(np.int32)
        return observation, tf.cast(tf.concat(tf.unstack(legal, axis=-2), axis=-1), tf.int32)

    def observation_spec(self) -> Any:
        if self._legal_plane is not None:
            return array_spec.BoundedArraySpec(self.game.plane_shape, np.float32, 0, 1, "planes")
        return {
            "planes": array_spec.ArraySpec(self.game.plane_shape, np.float32, "planes"),
            "legal": array_spec.BoundedArraySpec([self.game.move_count], np.int32, 0, 1, "legal"),
        }

    def action_spec(self) -> Any:
        return array_spec.BoundedArraySpec((), np.int32, 0, self.game.move_count - 1, "move")

    def discount_spec(self) -> Any:
        return array_spec.BoundedArraySpec((), np.float32, -1, 1, "discount")

    def time_step_spec(self) -> Any:
        return super().time_step_spec()._replace(discount=self.discount_spec())

    def render(self, mode: str | None = None) -> Any:
        """The board as text (`ansi`), as a picture (`rgb_array`), or printed (`human`)."""
        return self._episodes.render(mode or self._episodes.render_mode or "ansi")

    def seed(self, seed: int | None) -> list[int | None]:
        """Seeds the seats, the openings, the rolls and the opponent, from the next game on."""
        self._episodes.rngs[0].seed(None if seed is None else int(seed))
        return [seed]

    def get_state(self) -> Any:
        """All that `set_state` needs to repeat what follows."""
        rng_states = [rng.getstate() for rng in self._episodes.rngs]
        return self.position, self._episodes.paid, self._current_time_step, rng_states

    def set_state(self, state: Any) -> None:
        self._episodes.position, self._episodes.paid, self._current_time_step, rng_states = state
        for rng, rng_state in zip(self._episodes.rngs, rng_states, strict=True):
            rng.setstate(rng_state)

    def close(self) -> None:
        self._episodes.close()

    def _reset(self) -> Any:
        self._episodes.begin()
        return self._time_step(time_step.StepType.FIRST, 0, 1)

    def _step(self, action: Any) -> Any:
        mover = self.position.seat
        rewards, is_over = self._episodes.act(int(np.asarray(action).item()))
        if is_over:
            return self._time_step(time_step.StepType.LAST, rewards[mover], 0)
        is_extra_turn = self._episodes.is_self_play and self.position.seat == mover
        return self._time_step(time_step.StepType.MID, rewards[mover], -1 if is_extra_turn else 1)

    def _time_step(self, kind: np.ndarray, reward: float, discount: int) -> Any:
        seen: Any = self._episodes.planes()
        if self._legal_plane is None:
            seen = {"planes": seen, "legal": self._episodes.mask().astype(np.int32)}
        return time_step.TimeStep(kind, np.asarray(reward, "f4"), np.asarray(discount, "f4"), seen)
