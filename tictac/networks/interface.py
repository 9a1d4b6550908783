"""The one interface of every network, ours or a user's."""

import json
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from tictac.core import registry
from tictac.core.game import Game
from tictac.core.scoring import Output
from tictac.networks.layers import ActionValues
from tictac.networks.pattern import is_pattern_network
from tictac.search.scores import Predict, in_batches
from tictac.store.network_files import LABEL
from tictac.support import forks
from tictac.support.errors import ModelError, first_line, quoted

_TINY = np.finfo(np.float32).tiny


def label(network: keras.Model, identity: tuple[str, str], output: str | None) -> keras.Model:
    """Notes on a network the name and the fingerprint of its game, and the kind of its output.

    Keras calls `save_assets` as it saves, so the network's file has them too.
    """
    facts = json.dumps({"game": identity[0], "fingerprint": identity[1], "output": output})
    network.save_assets = lambda folder: Path(folder, LABEL).write_text(facts, encoding="utf-8")
    network.tictac_game, network.tictac_fingerprint = identity
    network.tictac_output = output and str(output)
    return network


def is_labelled(network: keras.Model) -> bool:
    """Whether a network knows the game that it learned."""
    return hasattr(network, "tictac_game")


def game_of(network: keras.Model, given: Game | None) -> Game:
    """A network's game: the `given` one, else its own, else the one that its input suggests."""
    if is_labelled(network) and (given is None or given.name == network.tictac_game):
        identity = network.tictac_game, network.tictac_fingerprint
        return registry.known_game(*identity, given, f"the network {network.name}")
    if given:
        return given
    if is_pattern_network(network):
        raise ModelError(
            f"the network {network.name} does not say which game it learned. Name it with game=."
        )
    shape = tuple(getattr(network, "input_shape", ()))[1:]
    games = list(map(registry.game, [registry.USUAL, *registry.names()]))
    return next((game for game in games if game.plane_shape == shape), games[0])


def output_of(network: keras.Model, game: Game, said: str | None = None) -> Output:
    """What a network returns: what the user `said`, else its label, else what it shows.

    A network that does not fit the game, or cannot return what was said, is a `ModelError`.
    """
    said = said or getattr(network, "tictac_output", None)
    shown = _shown_output(network, game, said)
    output = Output(said or shown)
    if shown.policy_head and output.is_policy:
        output = Output(f"value_and_{output}")
    if (
        bool(shown.policy_head) != bool(output.policy_head)
        or shown.is_per_move != output.is_per_move
    ):
        numbers = "a number for each move" if shown.is_per_move else "one number for a position"
        numbers = "two outputs" if shown.policy_head else numbers
        raise ModelError(f"the network {network.name} returns {numbers}, so not {output}.")
    if shown.endswith(Output.PROBABILITIES) and output != shown:
        raise ModelError(f"the network {network.name} ends in a softmax, so not in {output}.")
    return output


def _shown_output(network: keras.Model, game: Game, said: str | None) -> Output:
    """What a network's last layer, and its answer to the start of the game, reveal."""
    heads = _first_answer(network, game)
    shapes, per_move = [tuple(head.shape) for head in heads], (2, game.move_count)
    values = [(2, 1), (2, game.value_count)]
    if shapes == [per_move] and per_move == values[1] != values[0] and not said:
        raise ModelError(
            f"{game} has as many players as moves, so say with output= whether the network "
            f"{network.name} returns a value for each player or a number for each move."
        )
    could_be_per_move = shapes == [per_move] and said and Output(said).is_per_move
    if shapes == values[:1] or (shapes == values[1:] and not could_be_per_move):
        return Output.VALUE
    has_both = len(heads) == 2 and shapes[0] in values and shapes[0] != shapes[1] == per_move
    if shapes != [per_move] and not has_both:
        raise ModelError(
            f"the network {network.name} must return {_in_words(values[1])} or "
            f"{_in_words(per_move)} or both, not {' and '.join(map(_in_words, shapes))}."
        )
    if len(heads) == 1 and network.layers and isinstance(network.layers[-1], ActionValues):
        return Output.Q_VALUES
    policy = Output.PROBABILITIES if _is_distribution(heads[-1][0]) else Output.LOGITS
    return Output(f"value_and_{policy}") if has_both else policy


def value_width(network: keras.Model, game: Game) -> int:
    """How many values a value network returns: one, or one for each player."""
    return int(_first_answer(network, game)[0].shape[1])


def _first_answer(network: keras.Model, game: Game) -> list[Any]:
    forks.check_tensorflow()
    if not isinstance(network, keras.Model):
        raise ModelError(f"a network must be a keras.Model of Keras 3, not {quoted(network)}.")
    planes = game.planes([game.start()] * 2)
    try:
        return heads_of(network(planes, training=False))
    except Exception as error:  # each layer has its own way to refuse a shape
        raise ModelError(
            f"the network {network.name} does not take the planes of {game}, "
            f"{_in_words(planes.shape)}: {first_line(error)}."
        ) from None


def _in_words(shape: tuple[int, ...]) -> str:
    return f"[{', '.join(['batch', *map(str, shape[1:])])}]"


def heads_of(outputs: Any) -> list[Any]:
    """A network's outputs, which may be a list or a dict, with the value first."""
    return sorted(keras.tree.flatten(outputs), key=lambda head: head.shape[-1] or 0)


def _is_distribution(row: Any) -> bool:
    """Whether numbers are chances, to within the rounding of their type."""
    numbers, rounding = np.asarray(row, float), 1e-5 if row.dtype.size >= 4 else 1e-2
    return bool((numbers >= 0).all() and abs(numbers.sum() - 1) < rounding)


def joined_outputs(network: keras.Layer, inputs: Any, training: bool = False) -> tf.Tensor:
    """A network's outputs as one float32 tensor. Of two, the values are the first columns."""
    heads = heads_of(network(inputs, training=training))
    return tf.concat([tf.cast(head, tf.float32) for head in heads], axis=1)


def logits_of(outputs: Any, output: Output) -> tf.Tensor:
    """A policy's outputs as logits, whether or not the network has applied a softmax."""
    outputs = tf.cast(outputs, tf.float32)
    return tf.math.log(tf.maximum(outputs, _TINY)) if output == Output.PROBABILITIES else outputs


def penalties(network: keras.Layer) -> tf.Tensor:
    """What a network's regularizers and its `add_loss` add to the loss, after its last call."""
    return sum((tf.reduce_sum(tf.cast(each, tf.float32)) for each in network.losses), tf.zeros([]))


def predictor(network: keras.Model, game: Game) -> Predict:
    """A function from planes to outputs, without the overhead that `predict` has on every call."""
    spec = tf.TensorSpec([None, *game.plane_shape])
    function = tf.function(lambda planes: joined_outputs(network, planes), autograph=False)
    traced = function.get_concrete_function(spec)

    def predict(planes: np.ndarray) -> np.ndarray:
        forks.check_tensorflow()
        return traced(tf.convert_to_tensor(planes)).numpy()

    return in_batches(predict)
