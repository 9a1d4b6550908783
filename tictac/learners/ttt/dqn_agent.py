"""The tf-agents side of DQN: environments, agent and replay buffer. It runs on Keras 2."""

import pickle
from typing import Any

import numpy as np

import tictac.environments.tf_agents_compat  # noqa: F401

# isort: split
import tensorflow as tf
import tf_keras
from tf_agents.agents.dqn import dqn_agent
from tf_agents.environments import batched_py_environment
from tf_agents.networks import sequential
from tf_agents.replay_buffers import tf_uniform_replay_buffer
from tf_agents.specs import tensor_spec
from tf_agents.trajectories import trajectory
from tf_agents.utils import common

from tictac.environments.environment import environment
from tictac.games.shared.marks import symmetries
from tictac.learners.ttt.dqn_games import SelfPlayGames
from tictac.learners.ttt.settings import DQN
from tictac.runs.checkpoint import Arrays, pack, unpack

_GAMES_IN_STEP = 128
_REPLAY_LENGTH = 1000  # moves kept of each of those games' streams
_STEPS_PER_MOVE = 8  # training steps for each move of all the games
_FIRST_MOVES, _FIRST_MOVES_OF_SELF_PLAY = 32, 500  # collected before training starts


class Learner:
    """Alternates between collecting moves and training on replayed ones."""

    def __init__(
        self,
        settings: DQN,
        weights: list[np.ndarray],
        users_optimizer: bytes | None,
        saved: Arrays,
        seed: int,
    ) -> None:
        tf.random.set_seed(seed)  # this process is ours alone
        self._settings, self._epsilon = settings, tf.Variable(settings.epsilon)
        self._games, single = _games(settings, seed), environment("ttt")
        self._network = _q_network([len(bias) for bias in weights[1:-2:2]])
        if users_optimizer:  # one of Keras 3, which can also update the variables of Keras 2
            self._optimizer = pickle.loads(users_optimizer)()
            self._network.create_variables(tensor_spec.from_spec(single.observation_spec()))
            for variable in self._network.variables:
                variable.path = variable.name
        else:
            self._optimizer = tf_keras.optimizers.legacy.Adam(tf.Variable(settings.lr), beta_2=0.99)
        self._agent = agent = (dqn_agent.DdqnAgent if settings.self_play else dqn_agent.DqnAgent)(
            tensor_spec.from_spec(self._games.time_step_spec()),
            tensor_spec.from_spec(self._games.action_spec()),
            self._network,
            self._optimizer,
            observation_and_action_constraint_splitter=single.split_observation,
            epsilon_greedy=self._epsilon,
            target_update_period=settings.target_period,
            td_errors_loss_fn=common.element_wise_squared_loss,
            # In self-play the next state is the opponent's, whose gain is my loss.
            gamma=-settings.discount if settings.self_play else settings.discount,
        )
        self._network.set_weights(weights)
        agent.initialize()
        self._replay = tf_uniform_replay_buffer.TFUniformReplayBuffer(
            agent.collect_data_spec, _GAMES_IN_STEP, _REPLAY_LENGTH
        )
        self._act = common.function(lambda seen: agent.collect_policy.action(seen))
        self._remember = common.function(self._add_to_replay)
        common.function(self._train_step).get_concrete_function()  # makes the optimizer's variables
        self._train = common.function(self._train_steps)
        self._seen = self._games.reset()
        if saved:
            unpack("agent", self._variables(), saved)
            self._cut_streams()
        else:
            for _ in range(_FIRST_MOVES_OF_SELF_PLAY if settings.self_play else _FIRST_MOVES):
                self._collect()

    def learn(self, steps: int, rate: float | None, epsilon: float) -> tuple[int, float]:
        """Trains, and returns the number of games that ended and the mean loss."""
        if rate is not None:
            self._optimizer.learning_rate.assign(rate)
        self._epsilon.assign(epsilon)
        games, loss = 0, 0.0
        for first in range(0, steps, _STEPS_PER_MOVE):
            games += self._collect()
            loss += float(self._train(tf.constant(min(steps - first, _STEPS_PER_MOVE))))
        return games, loss / steps

    def weights(self) -> list[np.ndarray]:
        """The Q-network's kernels and biases."""
        return list(self._network.get_weights())

    def state(self) -> Arrays:
        """The target network, the optimizer, the replay buffer and the step counter."""
        return pack("agent", self._variables())

    def close(self) -> None:
        """Closes the environments."""
        self._games.close()

    def _variables(self) -> list[tf.Variable]:
        agent = self._agent
        networks = [*self._network.variables, *agent._target_q_network.variables]
        counters = [agent.train_step_counter, *agent._update_target.variables]
        slots = self._optimizer.variables  # a method in Keras 2, and a list in Keras 3
        slots = slots() if callable(slots) else slots
        return [*networks, *counters, *slots, *self._replay.variables()]

    def _collect(self) -> int:
        """Makes a move in every game, and returns how many ended."""
        before, action = self._seen, self._act(self._seen)
        self._seen = self._games.step(action.action.numpy())
        self._remember(before, action, self._seen)
        return int((self._seen.step_type == trajectory.ts.StepType.LAST).sum())

    def _add_to_replay(self, before: Any, action: Any, after: Any) -> None:
        self._replay.add_batch(trajectory.from_transition(before, action, after))

    def _cut_streams(self) -> None:
        """Drops each stream's last move, whose next observation was in a game that is now gone."""
        last = self._replay._last_id
        rows = tf.range(_GAMES_IN_STEP, dtype=tf.int64) * _REPLAY_LENGTH + last % _REPLAY_LENGTH
        moves = self._replay._data_table.read(rows)
        ended = tf.fill([_GAMES_IN_STEP], trajectory.ts.StepType.LAST)
        self._replay._data_table.write(rows, moves._replace(step_type=ended))

    def _train_steps(self, count: tf.Tensor) -> tf.Tensor:
        def add_loss(total: tf.Tensor) -> list[tf.Tensor]:
            return [total + self._train_step()]

        return tf.while_loop(lambda _: True, add_loss, [0.0], maximum_iterations=count)[0]

    def _train_step(self) -> tf.Tensor:
        moves, _ = self._replay.get_next(self._settings.batch, num_steps=2)
        return self._agent.train(_turned(moves) if self._settings.self_play else moves).loss


def _games(settings: DQN, seed: int) -> Any:
    if settings.self_play:
        return SelfPlayGames(environment("ttt"), _GAMES_IN_STEP, seed)
    games = [environment("ttt", "random", seed=seed + at) for at in range(_GAMES_IN_STEP)]
    return batched_py_environment.BatchedPyEnvironment(games, multithreading=False)


def _q_network(widths: list[int]) -> Any:
    """The same layers as `tictac.games.ttt.networks.q_network`."""
    layers = tf_keras.layers
    marks = layers.Lambda(lambda planes: tf.reshape(planes[..., :2], [-1, 18]))
    return sequential.Sequential(
        [marks, *(layers.Dense(width, "relu") for width in widths), layers.Dense(9)]
    )


def _turned(moves: Any) -> Any:
    """Each pair of steps under a random one of the eight symmetries."""
    images = symmetries(3, 3).astype(np.int32)
    which = tf.random.uniform(tf.shape(moves.action)[:1], maxval=8, dtype=tf.int32)
    cells = tf.reshape(moves.observation, [-1, 2, 9, 3])
    cells = tf.gather(cells, tf.gather(images, which), axis=2, batch_dims=1)
    places = tf.gather(images.argsort(axis=1).astype(np.int32), which)
    return moves._replace(
        observation=tf.reshape(cells, moves.observation.shape),
        action=tf.gather(places, moves.action, batch_dims=1),
    )
