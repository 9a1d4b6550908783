"""A stand-in for TF Serving's REST API, which runs the real exports.

It takes and refuses the requests that `tensorflow_model_server` 2.19.1 does, without batching.
"""

import base64
import json
import re
import threading
import time
from contextlib import contextmanager
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import tensorflow as tf

from tictac.store.models import find_model, installed_names

FOLDERS = {}
"""Exports that stand in for the installed models of these names."""


def folder_of(model):
    return FOLDERS.get(model) or find_model(model).path


def signatures(model):
    return _load(folder_of(model))


@cache
def _load(folder):
    return tf.saved_model.load(str(folder)).signatures


def call(model, signature, **inputs):
    """One signature's outputs as a list of rows, as REST returns them."""
    tensors = {key: tf.constant(rows) for key, rows in inputs.items()}
    return _as_rows(_as_columns(signatures(model)[signature](**tensors)))


def _as_columns(outputs):
    return {
        key: [text.decode() for text in tensor.numpy()]
        if tensor.dtype == tf.string
        else tensor.numpy().tolist()
        for key, tensor in outputs.items()
    }


def _as_rows(columns):
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _predict(model, body):
    """The reply to a request in row form (`instances`) or column form (`inputs`)."""
    request = json.loads(body.decode(errors="surrogateescape"))
    if not isinstance(request, dict) or ("instances" in request) == ("inputs" in request):
        raise ValueError("Exactly one of 'instances' and 'inputs' is needed")
    signature = signatures(model)[request.get("signature_name") or "serving_default"]
    specs = signature.structured_input_signature[1]
    given = _named(request["inputs"]) if "inputs" in request else _stack(request["instances"])
    if None in given and len(specs) == 1:  # a lone input needs no name
        given = dict.fromkeys(specs, given[None])
    if set(given) != set(specs):
        raise ValueError(f"The inputs must be {sorted(specs)}")
    tensors = {
        key: tf.constant(_values(given[key], spec.dtype), spec.dtype) for key, spec in specs.items()
    }
    columns = _as_columns(signature(**tensors))
    if len(columns) == 1:  # nor does a lone output get one
        return {"outputs" if "inputs" in request else "predictions": next(iter(columns.values()))}
    return {"outputs": columns} if "inputs" in request else {"predictions": _as_rows(columns)}


def _is_named(value):
    return isinstance(value, dict) and set(value) != {"b64"}


def _named(value):
    return value if _is_named(value) else {None: value}


def _stack(instances):
    if not isinstance(instances, list) or not instances:
        raise ValueError("'instances' must be a list that is not empty")
    rows = list(map(_named, instances))
    if len(set(map(_is_named, instances))) > 1 or any(set(row) != set(rows[0]) for row in rows):
        raise ValueError("Every instance must have the same form")
    return {key: [row[key] for row in rows] for key in rows[0]}


def _values(value, dtype):
    if isinstance(value, list):
        return [_values(each, dtype) for each in value]
    if dtype == tf.string and isinstance(value, dict):
        return base64.b64decode(value["b64"])
    if dtype == tf.string and isinstance(value, str):
        return value.encode(errors="surrogateescape")
    if dtype == tf.float32 and type(value) in (int, float):
        return value
    if dtype == tf.int32 and type(value) is int and -(2**31) <= value < 2**31:
        return value
    raise ValueError(f"JSON value {value!r} is not of the type {dtype.name}")


class _Handler(BaseHTTPRequestHandler):
    def do_OPTIONS(self):
        if re.match("https?://", self.headers.get("Origin", "")):
            return self._reply(200, {})
        return self._reply(400, {"error": "A preflight needs an HTTP origin"})

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        name = re.fullmatch(r"/v1/models/([^/:]+)(/versions/\d+)?:predict", self.path)[1]
        if name == "slow":
            time.sleep(1)
        if name == "stranger":
            return self._reply(200, {"predictions": [0.5]})
        if name not in self.server.models:
            return self._reply(404, {"error": f"Servable not found for request: Latest({name})"})
        if len(body) > self.server.max_bytes:
            return self._reply(400, {"error": "Task size is larger than maximum input batch size"})
        try:
            reply = _predict(self.server.models[name], body)
        except (TypeError, KeyError, ValueError, tf.errors.InvalidArgumentError) as error:
            return self._reply(400, {"error": str(error)})
        return self._reply(200, reply)

    def _reply(self, status, body):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Access-Control-Allow-Origin", "*")
        self.send_header("Access-Control-Allow-Headers", "Content-Type")
        self.end_headers()
        self.wfile.write(json.dumps(body, allow_nan=False).encode())

    def log_message(self, *_):
        pass


@contextmanager
def rest_double(models=None, max_bytes=2**30):
    """Yields the URL that the models' names follow. `models` maps each name to its folder."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.models = models or {name: name for name in installed_names()}
        server.max_bytes = max_bytes
        server.handle_error = lambda *_: None
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1/models"
        server.shutdown()
