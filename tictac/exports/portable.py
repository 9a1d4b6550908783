"""The network alone, on planes, for LiteRT and for ONNX, with test vectors beside it."""

import io
import json
import logging
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import partial
from tempfile import TemporaryDirectory
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from tictac.core.survey import scale_of, survey
from tictac.exports.saved_model.endpoints import named_outputs
from tictac.exports.source import Source
from tictac.networks import pattern
from tictac.networks.interface import joined_outputs, output_of
from tictac.support.chatter import quietly
from tictac.support.errors import ModelError, first_line

_VECTORS, _CHECKED = 5, 200
_TOLERANCE = 1e-3
_ONNX_OPSET = 17

Run = Callable[[np.ndarray], dict[str, np.ndarray]]


def make_litert(source: Source) -> dict[str, bytes]:
    """A `.tflite` file with one signature, `serving_default`, and only built-in operators."""
    from ai_edge_litert.interpreter import Interpreter

    def convert(function: Any) -> tuple[bytes, Run]:
        archive = keras.export.ExportArchive()  # only from a file does the converter take weights
        archive.track(source.network)
        function.get_concrete_function()
        archive.add_endpoint("serving_default", function)
        with TemporaryDirectory() as folder:
            archive.write_out(folder, verbose=False)
            contents = tf.lite.TFLiteConverter.from_saved_model(folder).convert()
        runner = Interpreter(model_content=contents).get_signature_runner()
        return contents, lambda planes: runner(planes=planes)

    return _converted(source, ".tflite", convert)


def make_onnx(source: Source) -> dict[str, bytes]:
    """An `.onnx` file with only the standard operators."""
    import onnx
    import onnxruntime
    import tf2onnx

    def convert(function: Any) -> tuple[bytes, Run]:
        logging.getLogger("tf2onnx").setLevel(logging.CRITICAL)
        model, _ = tf2onnx.convert.from_function(
            function, function.input_signature, opset=_ONNX_OPSET
        )
        model.graph.input[0].type.tensor_type.shape.dim[0].dim_param = "batch"
        onnx.checker.check_model(model)
        session = onnxruntime.InferenceSession(contents := model.SerializeToString())
        names = [each.name for each in session.get_outputs()]
        return contents, lambda planes: dict(
            zip(names, session.run(names, {"planes": planes}), strict=True)
        )

    return _converted(source, ".onnx", convert)


def _converted(
    source: Source, suffix: str, convert: Callable[[Any], tuple[bytes, Run]]
) -> dict[str, bytes]:
    """Converts the network, and runs the result beside Keras, in batches of several sizes."""
    game, network = source.game, source.network
    output, positions = output_of(network, game), survey(game).positions
    positions = positions[:: max(1, len(positions) // _CHECKED)]
    planes = game.planes(positions)
    outputs = named_outputs(joined_outputs(network, planes), output, game)
    expected = {key: rows.numpy() for key, rows in outputs.items()}
    plain = pattern.portable(network) if source.is_pattern else partial(joined_outputs, network)
    spec = tf.TensorSpec([None, *game.plane_shape], name="planes")
    function = tf.function(
        lambda planes: named_outputs(plain(planes), output, game), [spec], autograph=False
    )
    try:
        with quietly(), redirect_stdout(io.StringIO()):
            contents, run = convert(function)
            answers = [(size, run(planes[:size])) for size in (1, 3, len(planes))]
    except Exception as error:  # a converter fails in many ways
        raise ModelError(
            f"{source.name} does not convert to {suffix}: {first_line(error)}."
        ) from error
    is_close = partial(np.allclose, rtol=_TOLERANCE, atol=_TOLERANCE * scale_of(game))
    for size, answer in answers:
        if not all(is_close(answer[key], rows[:size]) for key, rows in expected.items()):
            raise ModelError(f"the {suffix} file of {source.name} does not answer as Keras does.")

    vectors = [
        {"position": str(positions[at]), "planes": planes[at].tolist()}
        | {key: rows[at].tolist() for key, rows in expected.items()}
        for at in np.linspace(0, len(positions) - 1, _VECTORS).astype(int)
    ]
    about = {
        "name": source.name,
        "game": game.name,
        "players": game.players,
        "output": output,
        "plane_shape": game.plane_shape,
    }
    return {suffix: contents, f"{suffix}.json": json.dumps(about | {"vectors": vectors}).encode()}
