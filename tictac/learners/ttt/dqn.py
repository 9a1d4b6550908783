"""DQN. The tf-agents agent lives in a child process, so that its Keras 2 never reaches ours."""

from contextlib import closing
from typing import Any

import cloudpickle
import keras

from tictac.games.ttt.networks import q_network
from tictac.learners.ttt.grading import Grader
from tictac.learners.ttt.settings import DQN
from tictac.runs.checkpoint import Arrays
from tictac.runs.schedule import warm_cosine
from tictac.runs.session import Session
from tictac.runs.settings import decayed
from tictac.support.workers import Worker

_STEPS_PER_TURN = 40
_CHILD_ENVIRONMENT = {"TF_USE_LEGACY_KERAS": "1"}


def train(settings: DQN, session: Session) -> None:
    """Drives `dqn_agent.Learner`, and copies its weights into a Keras 3 network to export."""
    network = session.adopt(q_network(settings.width, settings.depth, seed=session.rng))
    grade, optimizer = Grader(network), session.optimizer
    # This optimizer only holds the learning rate. The child process trains with its own.
    optimizer.choose(lambda: keras.optimizers.Adam(settings.lr))
    users = cloudpickle.dumps(optimizer.builder) if optimizer.builder else None
    seed = int(session.rng.integers(2**31))
    arguments = settings, network.get_weights(), users, session.saved, seed
    factory = f"{__package__}.dqn_agent:Learner"
    with closing(Worker(factory, *arguments, env=_CHILD_ENVIRONMENT)) as agent:

        def state() -> Arrays:
            network.set_weights(agent.call("weights"))
            return dict(agent.call("state"))

        def measure() -> dict[str, Any]:
            network.set_weights(agent.call("weights"))
            return grade()

        agent.call("weights")  # waits for the child to start, before the loop
        for progress in session.loop(state, measure):
            steps = session.left("step", _STEPS_PER_TURN)
            optimizer.schedule(settings.lr * (warm_cosine(progress) if settings.self_play else 1))
            epsilon = decayed(settings.epsilon, settings.epsilon_half_life, session.counters.games)
            games, loss = agent.call("learn", steps, optimizer.fixed_rate, epsilon)
            session.count(steps, games, loss)
    session.export(network, grade())
