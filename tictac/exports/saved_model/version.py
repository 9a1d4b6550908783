"""Writing one version of a model, and checking it before anyone can load it."""

from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from tensorflow_serving.apis import prediction_log_pb2

from tictac.core.game import Game
from tictac.core.scoring import LEVELS
from tictac.core.survey import survey
from tictac.exports.saved_model.endpoints import Endpoints, PlaneSignatures
from tictac.exports.saved_model.rules import tensor_rules_of
from tictac.exports.saved_model.signatures import TextSignatures
from tictac.networks import files, pattern
from tictac.store import books, cards, models
from tictac.support.errors import ModelError

_TOLERANCE = 2e-3


def write_version(
    folder: Path, game: Game, network: keras.Model, card: dict[str, Any], book: books.Book | None
) -> None:
    """Fills an empty folder with the SavedModel and its extras, and tries every signature."""
    rules = tensor_rules_of(game)
    endpoints = TextSignatures(rules, network) if rules else PlaneSignatures(game, network)
    played, count = survey(game).games[0], len(LEVELS)  # a position for each level
    positions = played[: -1 : max(1, len(played) // count)][:count]
    requests = endpoints.requests(positions)
    _write_graph(folder, endpoints, requests)

    (folder / models.CARD).parent.mkdir()
    files.write_network(network, folder / models.NETWORK)
    architecture = card.get("architecture", "custom")
    if pattern.is_pattern_network(network):
        architecture = models.PATTERN
        np.savez(folder / models.PATTERN_WEIGHTS, **pattern.plain_weights(network))  # type: ignore[arg-type]
    if book:
        books.write(book, game, folder)
    card = {"game": game.name, **card, "architecture": architecture}
    card |= {"output": endpoints.output, "parameters": network.count_params()}
    cards.write(
        folder / models.CARD, card | ({"fingerprint": game.fingerprint} if game.fingerprint else {})
    )
    _write_warmup(folder / models.WARMUP, requests)

    loaded = tf.saved_model.load(str(folder))
    answers = {
        name: loaded.signatures[name](**{key: tf.constant(rows) for key, rows in inputs.items()})
        for name, inputs in requests.items()
    }
    for resource in endpoints.resources:
        resource.release()
    if not endpoints.gap(positions, answers) <= _TOLERANCE:
        raise ModelError("the exported model does not answer as the network does.")


def _write_graph(folder: Path, endpoints: Endpoints, requests: dict[str, dict[str, Any]]) -> None:
    """Saves the SavedModel. Keras's `ExportArchive` would trace and save each signature twice."""
    root, signatures = tf.Module(), {}
    root.weights = [variable.value for variable in endpoints.network.variables]
    root.resources = list(endpoints.resources)
    for name, inputs in requests.items():
        specs = [
            tf.TensorSpec([None, *rows.shape[1:]], tf.constant(rows).dtype, name=key)
            for key, rows in inputs.items()
        ]
        function = tf.function(getattr(endpoints, name), autograph=False)
        signatures[name] = function.get_concrete_function(*specs)
    options = tf.saved_model.SaveOptions(experimental_custom_gradients=False)
    tf.saved_model.save(root, str(folder), signatures, options)


def _write_warmup(path: Path, requests: dict[str, dict[str, Any]]) -> None:
    """Writes a record for each row, since a server that batches refuses more than a batch."""
    with tf.io.TFRecordWriter(str(path)) as writer:
        for name, inputs in requests.items():
            for row in range(len(next(iter(inputs.values())))):
                log = prediction_log_pb2.PredictionLog()
                request = log.predict_log.request
                request.model_spec.signature_name = name
                for key, rows in inputs.items():
                    request.inputs[key].CopyFrom(tf.make_tensor_proto(rows[row : row + 1]))
                writer.write(log.SerializeToString(deterministic=True))
