"""Writing one version of a model, and checking it before anyone can load it."""

import random
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from tensorflow_serving.apis import prediction_log_pb2

from tictac.errors import ModelError
from tictac.core.game import Game, Position
from tictac.core.scoring import FORESIGHT
from tictac.networks import files, pattern
from tictac.networks.interface import output_of
from tictac.search.scores import NetworkScores
from tictac.exports.saved_model.signatures import INPUTS, Signatures
from tictac.store import books, cards, models, pattern_weights

_TOLERANCE = 2e-3


def write_version(
    folder: Path, game: Game, network: keras.Model, card: dict[str, Any], book: books.Book | None
) -> None:
    """Fills an empty folder with the SavedModel and its extras, and tries every signature."""
    signatures = Signatures(game, network)
    archive = keras.export.ExportArchive()
    archive.track(network)
    if signatures.look_ahead:
        archive.track(signatures.look_ahead.rows)
    for name, inputs in INPUTS.items():
        specs = [tf.TensorSpec([None], kind, name=key) for key, kind in inputs.items()]
        traced = tf.function(getattr(signatures, name), input_signature=specs, autograph=False)
        traced.get_concrete_function()
        archive.add_endpoint(name, traced)
    options = tf.saved_model.SaveOptions(experimental_custom_gradients=False)
    archive.write_out(str(folder), options=options, verbose=False)

    (folder / models.CARD).parent.mkdir()
    files.write_network(network, folder / models.NETWORK)
    architecture = card.get("architecture", "custom")
    if pattern.is_pattern_network(network):
        architecture = pattern_weights.ARCHITECTURE
        np.savez(folder / models.PATTERN_WEIGHTS, **pattern.plain_weights(network))  # type: ignore[arg-type]
    if book:
        books.write(book, folder)
    card = {"game": game.name, **card, "architecture": architecture}
    card |= {"output": output_of(network, game), "parameters": network.count_params()}
    cards.write(folder / models.CARD, card)

    positions = _sample_positions(game)
    requests = _requests(positions)
    _write_warmup(folder / models.WARMUP, requests)
    _check_answers(folder, requests, NetworkScores(game, network)(positions))
    if signatures.look_ahead:
        signatures.look_ahead.rows.release()


def _sample_positions(game: Game) -> list[Position]:
    """A few positions from a seeded random game."""
    dice, positions = random.Random(0), [game.start()]
    while not positions[-1].outcome:
        positions.append(positions[-1].play(dice.choice(positions[-1].legal_moves())))
    return positions[: -1 : max(1, len(positions) // len(FORESIGHT))][: len(FORESIGHT)]


def _requests(positions: list[Position]) -> dict[str, dict[str, tf.Tensor]]:
    """A request for each signature, which between them reach every level."""
    columns = {
        "position": [str(position) for position in positions],
        "row": [""],
        "level": list(FORESIGHT),
        "seed": list(FORESIGHT),
        "move": [position.legal_moves()[0] for position in positions],
    }
    return {
        name: {key: tf.constant(columns[key], kind) for key, kind in inputs.items()}
        for name, inputs in INPUTS.items()
    }


def _write_warmup(path: Path, requests: dict[str, dict[str, tf.Tensor]]) -> None:
    """One row a record: a server that batches refuses more rows than its batch size."""
    with tf.io.TFRecordWriter(str(path)) as writer:
        for name, inputs in requests.items():
            for row in range(len(next(iter(inputs.values())))):
                log = prediction_log_pb2.PredictionLog()
                request = log.predict_log.request
                request.model_spec.signature_name = name
                for key, tensor in inputs.items():
                    request.inputs[key].CopyFrom(
                        tf.make_tensor_proto(tensor.numpy()[row : row + 1])
                    )
                writer.write(log.SerializeToString(deterministic=True))


def _check_answers(
    folder: Path, requests: dict[str, dict[str, tf.Tensor]], expected: list[dict[int, float]]
) -> None:
    loaded = tf.saved_model.load(str(folder))
    answers = {name: loaded.signatures[name](**inputs) for name, inputs in requests.items()}
    served = answers["serving_default"]["scores"].numpy()
    gaps = [
        abs(row[move] - score)
        for row, scores in zip(served, expected, strict=True)
        for move, score in scores.items()
    ]
    all_ok = all(np.all(answer.get("status", "ok") == "ok") for answer in answers.values())
    if not all_ok or max(gaps) > _TOLERANCE:
        raise ModelError("the exported model does not answer as the network does.")
