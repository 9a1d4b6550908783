"""What is exported: a saved model, or a Keras network. TensorFlow loads only if it is needed."""

import os
from functools import cached_property
from pathlib import Path
from typing import Any

from tictac.core import registry
from tictac.core.scoring import USER_OUTPUTS, Output
from tictac.engine.kernel import Weights, kernel_of
from tictac.search.scores import Evaluator, Predict
from tictac.store.models import Model, find_model, is_keras_model, network_file
from tictac.support import checks
from tictac.support.errors import SettingError, quoted


class Source:
    """A model with its `game`, its `name` and its `card`."""

    def __init__(
        self,
        model: Any,
        name: str | None = None,
        game: registry.GameLike | None = None,
        output: str | None = None,
        runtime: str | os.PathLike[str] | None = None,
    ) -> None:
        self.runtime = None if runtime is None else Path(checks.path("runtime", runtime))
        """A folder with the archives of Pyodide and NumPy, for the site of a game in Python."""
        self._output = output and checks.choice("output", output, USER_OUTPUTS)
        self.saved: Model | None = None
        path = network_file(model)
        if path or is_keras_model(model):
            from tictac.networks import files, interface, pattern

            self._given = model = files.read_file(path) if path else model
            own_name = path.stem if path else model.name
            self.game = interface.game_of(model, None if game is None else registry.game(game))
            self.card: dict[str, Any] = {"method": "custom", "command": None}
            self.is_pattern = pattern.is_pattern_network(model)
        else:
            self.saved = saved = find_model(model)
            saved.check_network()
            self.game, self.card, own_name = saved.game_given(game), saved.card, saved.name
            self.is_pattern = saved.is_pattern
        self.name = own_name if name is None else name
        if not isinstance(self.name, str) or not 0 < len(os.fsencode(self.name)) <= 200:
            raise SettingError(f"{quoted(self.name)} cannot name a model. Give a short text.")

    @cached_property
    def network(self) -> Any:
        """A copy of the Keras network, which knows its game and the kind of its output."""
        from tictac.networks import files, interface

        original = files.read_network(self.saved) if self.saved else self._given
        output = interface.output_of(original, self.game, self._output)
        copy = original if self.saved else files.reloaded(original)
        return interface.label(copy, (self.game.name, self.game.fingerprint), output)

    @cached_property
    def output(self) -> Output:
        """What the network's numbers mean."""
        if self.is_pattern:
            return Output.VALUE
        from tictac.networks.interface import output_of

        return output_of(self.network, self.game)

    @cached_property
    def evaluator(self) -> Evaluator:
        """Runs any network except a pattern network. For a game in C it runs it in C."""
        from tictac.networks.interface import predictor
        from tictac.networks.lowering import lowered

        network, game = self.network, self.game
        if registry.c_recipe(game):
            predict: Predict = lowered(network).with_weights(network.get_weights())
        else:
            predict = predictor(network, game)
        return Evaluator.of(game, predict, self.output, self.name)

    @cached_property
    def weights(self) -> Weights:
        """The weights of a pattern network. It raises an error if the engine cannot take them."""
        kernel = kernel_of(self.game)
        if self.saved:
            weights = kernel.read_weights(self.saved)
        else:
            from tictac.networks.pattern import plain_weights

            weights = plain_weights(self.network)
        kernel.fold(weights)
        return weights
