"""Any Keras network as an agent. Importing this loads TensorFlow."""

from collections.abc import Sequence

import keras

from tictac.agents.base import ScoringAgent
from tictac.games import Game, Position
from tictac.networks.scores import NetworkScores


class NetworkAgent(ScoringAgent):
    """Plays the move that its network scores highest."""

    def __init__(self, name: str, game: Game, network: keras.Model) -> None:
        super().__init__(name, game)
        self._scores = NetworkScores(game, network)
        self._estimates_value = self._scores.output.has_value
        self._scores([game.start()])  # traces the network, off any clock

    def _score(self, positions: Sequence[Position]) -> list[dict[int, float]]:
        return self._scores(positions)
