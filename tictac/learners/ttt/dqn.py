"""DQN. The tf-agents agent lives in a child process, so that its Keras 2 never reaches ours."""

from contextlib import closing
from typing import Any

from tictac.games.ttt.networks import q_network
from tictac.learners.ttt.grading import Grader
from tictac.learners.ttt.settings import DQN
from tictac.runs.checkpoint import Arrays
from tictac.runs.session import Session
from tictac.workers import Worker

_STEPS_PER_TURN = 40
_CHILD_ENVIRONMENT = {"TF_USE_LEGACY_KERAS": "1"}


def train(settings: DQN, session: Session) -> None:
    """Drives `dqn_agent.Learner`, and copies its weights into a Keras 3 network to export."""
    network = session.adopt(q_network(settings.widths, session.rng))
    grade = Grader(network)
    arguments = settings, network.get_weights(), session.saved, int(session.rng.integers(2**31))
    with closing(
        Worker("tictac.learners.ttt.dqn_agent:Learner", *arguments, env=_CHILD_ENVIRONMENT)
    ) as agent:

        def state() -> Arrays:
            network.set_weights(agent.call("weights"))
            return dict(agent.call("state"))

        def measure() -> dict[str, Any]:
            network.set_weights(agent.call("weights"))
            return grade()

        agent.call("weights")  # waits for it to start, off the clock
        for progress in session.loop(state, measure):
            steps = session.left("step", _STEPS_PER_TURN)
            games, loss = agent.call("learn", steps, progress)
            session.count(steps, games, loss)
    session.export(network, grade())
