"""The games as a tf-agents `PyEnvironment`."""

import random
from typing import Any

import numpy as np

import tictac.environments.tf_agents_compat  # noqa: F401

# isort: split
from tf_agents.environments import py_environment
from tf_agents.specs import array_spec
from tf_agents.trajectories import time_step

from tictac import checks
from tictac.agents.loading import AgentLike, load
from tictac.arena.openings import random_opening
from tictac.core.game import Game, Position
from tictac.core.scoring import result_for


class Environment(py_environment.PyEnvironment):
    """An observation is the planes, from the mover's side, and an action is a move.

    The reward is 1, 0 or -1 at the end of a game, for whoever acted. An illegal move loses.
    """

    def __init__(
        self,
        game: Game,
        opponent: AgentLike | None,
        seat: str | None,
        openings: int,
        seed: int | None,
    ) -> None:
        super().__init__(handle_auto_reset=True)
        self.game = game
        self.position: Position = game.start()
        self._opponent = None if opponent is None else load(opponent, game)
        self._seat, self._openings, self._dice = seat, openings, random.Random(seed)

    @staticmethod
    def split_observation(planes: Any) -> tuple[Any, Any]:
        """The planes and the legal moves: an `observation_and_action_constraint_splitter`."""
        import tensorflow as tf

        if isinstance(planes, tf.TensorSpec | array_spec.ArraySpec):
            return planes, tf.TensorSpec([planes.shape[0] * planes.shape[1]], tf.int32)
        if isinstance(planes, np.ndarray):
            return planes, planes[..., 2].reshape(*planes.shape[:-3], -1).astype(np.int32)
        rows = tf.unstack(planes[..., 2], axis=-2)
        return planes, tf.cast(tf.concat(rows, axis=-1), tf.int32)

    def observation_spec(self) -> Any:
        return array_spec.BoundedArraySpec(self.game.plane_shape, np.float32, 0, 1, "planes")

    def action_spec(self) -> Any:
        return array_spec.BoundedArraySpec((), np.int32, 0, self.game.cell_count - 1, "move")

    def render(self, mode: str = "ansi") -> Any:
        """The board as text (`ansi`), as a picture (`rgb_array`), or printed (`human`)."""
        drawing = self.position.draw()
        if checks.choice("mode", mode, ("ansi", "rgb_array", "human")) == "human":
            print(drawing)
            return None
        return drawing if mode == "ansi" else _picture(drawing)

    def seed(self, seed: int | None) -> list[int | None]:
        """Seeds the seats, the openings and the opponent, from the next game on."""
        self._dice.seed(None if seed is None else int(seed))
        return [seed]

    def get_state(self) -> Any:
        """All that `set_state` needs to repeat what follows."""
        return (
            self.position,
            self._current_time_step,
            [each.getstate() for each in self._all_dice()],
        )

    def set_state(self, state: Any) -> None:
        self.position, self._current_time_step, dice_states = state
        for dice, dice_state in zip(self._all_dice(), dice_states, strict=True):
            dice.setstate(dice_state)

    def close(self) -> None:
        if self._opponent:
            self._opponent.close()

    def _reset(self) -> Any:
        seat = self._seat or self._dice.choice("xo")
        while True:
            plies = self._dice.randint(0, self._openings)
            self.position = random_opening(self.game, plies, self._dice)
            if self._opponent:
                self._opponent.new_game(self._dice.getrandbits(63))
                if self.position.turn != seat:
                    self._let_opponent_move()
            if not self.position.outcome:
                return self._time_step(time_step.StepType.FIRST, 0)

    def _step(self, action: Any) -> Any:
        me, move = self.position.turn, int(np.asarray(action).item())
        if move not in self.position.legal_moves():
            return self._time_step(time_step.StepType.LAST, -1)
        self.position = self.position.play(move)
        self._let_opponent_move()
        if outcome := self.position.outcome:
            return self._time_step(time_step.StepType.LAST, result_for(me, outcome))
        return self._time_step(time_step.StepType.MID, 0)

    def _all_dice(self) -> list[random.Random]:
        return [self._dice, self._opponent._dice] if self._opponent else [self._dice]

    def _let_opponent_move(self) -> None:
        if self._opponent and not self.position.outcome:
            self.position = self.position.play(self._opponent.move(self.position))

    def _time_step(self, kind: np.ndarray, reward: int) -> Any:
        discount = np.asarray(kind != time_step.StepType.LAST, np.float32)
        planes = self.game.planes([self.position])[0]
        return time_step.TimeStep(kind, np.asarray(reward, np.float32), discount, planes)


def _picture(drawing: str) -> np.ndarray:
    """A text as uint8 `[height, width, 3]`, of one size whatever it says."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    canvas = FigureCanvasAgg(Figure(figsize=(4.8, 3.2), dpi=100))
    canvas.figure.text(0.03, 0.97, drawing, family="monospace", va="top", parse_math=False)
    canvas.draw()
    return np.array(canvas.buffer_rgba())[..., :3]
