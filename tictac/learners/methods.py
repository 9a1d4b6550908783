"""The training methods. Importing this loads no TensorFlow."""

from tictac.learners.td.settings import TD
from tictac.learners.ttt.settings import CMAES, DQN, QLearn, Transformer
from tictac.runs.settings import Settings

METHODS: dict[str, type[Settings]] = {
    kind.method: kind for kind in (TD, DQN, Transformer, QLearn, CMAES)
}
