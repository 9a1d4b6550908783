"""Any Keras network as an agent. Importing this loads TensorFlow."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from tictac.agents.base import ScoringAgent
from tictac.core.game import Game, Position
from tictac.networks import files
from tictac.networks.interface import output_of
from tictac.search.scores import NetworkScores


class NetworkAgent(ScoringAgent):
    """Plays the move that its network scores highest."""

    def __init__(self, name: str, game: Game, network: Any, output: str | None = None) -> None:
        super().__init__(name, game)
        self._network, self._output = network, output_of(network, game, output)
        self._estimates_value = self._output.has_value
        self._scores([game.start()])  # traces the network, off any clock

    def __getstate__(self) -> dict[str, Any]:
        """A copy holds the network as a file until it is asked to move.

        A process pool waits for ever on a worker that fails while it unpickles its task.
        """
        state = dict(vars(self))
        state.pop("_scores", None)
        if not isinstance(self._network, bytes):
            state["_network"] = files.to_bytes(self._network)
        return state

    @cached_property
    def _scores(self) -> NetworkScores:
        if isinstance(self._network, bytes):
            self._network = files.from_bytes(self._network)
        return NetworkScores(self.game, self._network, self._output)

    def _score(self, positions: Sequence[Position]) -> list[dict[int, float]]:
        return self._scores(positions)
