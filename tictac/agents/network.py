"""Any Keras network as an agent. Importing this loads TensorFlow."""

from functools import cached_property
from typing import Any

from tictac.agents.searcher import EvaluatorAgent
from tictac.core.game import Game
from tictac.core.searcher import Limits
from tictac.networks import files
from tictac.networks.interface import output_of, predictor
from tictac.search.scores import Evaluator


class NetworkAgent(EvaluatorAgent):
    """Runs its network in this process."""

    def __init__(
        self, name: str, game: Game, network: Any, limits: Limits, output: str | None = None
    ) -> None:
        super().__init__(name, game, limits)
        self._network, self._output = network, output_of(network, game, output)
        self.estimates_value = self._output.has_value
        self.evaluator(game.planes([game.start()]))  # traces the network, off any clock

    def __getstate__(self) -> dict[str, Any]:
        """A copy holds the network as a file until it is asked to move.

        A process pool waits for ever on a worker that fails while it unpickles its task.
        """
        state = dict(vars(self))
        state.pop("evaluator", None)
        if not isinstance(self._network, bytes):
            state["_network"] = files.to_bytes(self._network)
        return state

    def makeup(self) -> object:
        return super().makeup(), self._network.get_weights()

    @cached_property
    def evaluator(self) -> Evaluator:  # type: ignore[override]
        if isinstance(self._network, bytes):
            self._network = files.from_bytes(self._network)
        predict = predictor(self._network, self.game)
        return Evaluator.of(self.game, predict, self._output, self._network.name)
