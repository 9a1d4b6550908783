"""Any Keras network as an agent. Importing this loads TensorFlow."""

from dataclasses import replace
from functools import cached_property
from typing import Any

from tictac.agents.searcher import EvaluatorAgent
from tictac.core.game import Game
from tictac.core.searcher import Limits
from tictac.engine.program import Program
from tictac.networks import files
from tictac.networks.interface import output_of, predictor
from tictac.networks.lowering import lowered_if_quicker
from tictac.search.scores import Evaluator


class NetworkAgent(EvaluatorAgent):
    """Runs its network in this process: in C if it can, and else in TensorFlow."""

    def __init__(
        self,
        name: str,
        game: Game,
        network: Any,
        limits: Limits,
        output: str | None = None,
        is_shared: bool = True,
    ) -> None:
        """A network `is_shared` if its owner may train it on, so its weights are read anew."""
        super().__init__(name, game, limits)
        self._network, self._output = network, output_of(network, game, output)
        self.estimates_value, self._is_shared = self._output.has_value, is_shared
        self.evaluator(game.planes([game.start()]))  # traces it now, and not in a timed move

    def __getstate__(self) -> dict[str, Any]:
        """Pickles the network as a file's bytes, which the copy loads at its first move.

        Loading it while unpickling could fail, and a process pool waits for ever on such a worker.
        """
        state = dict(vars(self), _is_shared=False)
        state.pop("_loaded", None)
        if not isinstance(self._network, bytes):
            state["_network"] = files.to_bytes(self._network)
        return state

    def makeup(self) -> object:
        return super().makeup(), self._network.get_weights()

    @property
    def evaluator(self) -> Evaluator:  # type: ignore[override]
        evaluator, program = self._loaded
        if program and self._is_shared:
            return replace(evaluator, predict=program.with_weights(self._network.get_weights()))
        return evaluator

    @cached_property
    def _loaded(self) -> tuple[Evaluator, Program | None]:
        if isinstance(self._network, bytes):
            self._network = files.from_bytes(self._network)
        network = self._network
        program = None if self._output.is_per_move else lowered_if_quicker(network)
        predict = (
            program.with_weights(network.get_weights())
            if program
            else predictor(network, self.game)
        )
        return Evaluator.of(self.game, predict, self._output, network.name), program
