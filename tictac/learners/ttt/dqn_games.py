"""The environment of the DQN's self-play: many games in step, looked up in the game's tree."""

from typing import Any

import numpy as np

import tictac.environments.tf_agents_compat  # noqa: F401

# isort: split
from tf_agents.environments import py_environment
from tf_agents.trajectories.time_step import StepType, TimeStep

from tictac.core.enumeration import FINISHED
from tictac.games.ttt.tree import tree


class SelfPlayGames(py_environment.PyEnvironment):
    """Like a batch of `environment("ttt", None)`, with exploring starts: a game begins anywhere."""

    batched = True

    def __init__(self, single: Any, count: int, seed: int) -> None:
        super().__init__()
        self._single = single
        self._rng, self._positions = np.random.default_rng(seed), np.full(count, FINISHED)
        # Few games pass through an early or a symmetric position, so more begin in one.
        images, peers = (np.bincount(each)[each] for each in (tree().classes, tree().plies))
        odds = images**-0.5 * peers**-0.5
        self._odds = odds / odds.sum()

    def observation_spec(self) -> Any:
        return self._single.observation_spec()

    def action_spec(self) -> Any:
        return self._single.action_spec()

    @property
    def batch_size(self) -> int:
        return len(self._positions)

    def _reset(self) -> TimeStep:
        self._positions[:] = FINISHED
        return self._step(np.zeros(self.batch_size, int))

    def _step(self, action: np.ndarray) -> TimeStep:
        moves, before = tree(), self._positions
        is_first = before == FINISHED
        starts = self._rng.choice(len(self._odds), self.batch_size, p=self._odds)
        self._positions = np.where(is_first, starts, moves.successors[before, action])
        is_last = self._positions == FINISHED
        return TimeStep(
            np.select([is_first, is_last], [StepType.FIRST, StepType.LAST], StepType.MID),
            reward=(~is_first & moves.wins[before, action]).astype(np.float32),
            discount=(~is_last).astype(np.float32),
            observation=moves.planes[np.where(is_last, before, self._positions)],
        )
