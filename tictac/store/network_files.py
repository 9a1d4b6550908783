"""Checking a `.keras` file without Keras, which is slow to import and builds what a file names."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from tictac.core.scoring import Output
from tictac.store.formats import MAX_JSON_BYTES, MEGABYTE, open_archive
from tictac.support.errors import ModelError, quoted

LABEL = "tictac.json"
_MAX_BYTES = 512 * MEGABYTE
_NETWORK_PARTS = re.compile(
    r"keras\.(Sequential|Model|\w*DTypePolicy)"
    r"|keras\.(layers|ops|activations|initializers|regularizers|constraints|dtype_policies)\..+"
    r"|keras\.(optimizers|losses|metrics)\..+"  # a part that was compiled on its own has these
    r"|keras\.src\.(layers|ops|activations|models)\..+"
)
_UNSAFE_CLASSES = {
    "__lambda__": "a Lambda layer with Python code",
    "__typespec__": "a TensorFlow type",
    **dict.fromkeys(["TFSMLayer", "TorchModuleWrapper", "JaxLayer", "FlaxLayer"], "foreign code"),
    **dict.fromkeys(
        ["IndexLookup", "IntegerLookup", "StringLookup", "TextVectorization"],
        "a layer that reads files",
    ),
}
_NEWER_OPTIONS = {"input_axes", "output_axes", "use_gate", "sliding_window"}
_WIDTHS = ("units", "filters", "input_dim", "output_dim", "num_heads", "key_dim")


def check(path: Path) -> int:
    """Refuses a file that is damaged, or names more than a network needs.

    Returns the size of its weights in bytes, which bounds what its layers may claim.
    """
    if not path.is_file():
        raise ModelError(f"{path} is missing.")
    with open_archive(path, _MAX_BYTES, ModelError) as archive:
        if member := archive.testzip():
            raise ValueError(f"{quoted(member)} fails its checksum")
        size = archive.getinfo("model.weights.h5").file_size
        with archive.open("config.json") as file:
            config = json.loads(file.read(MAX_JSON_BYTES))
        config = config | {"compile_config": None}  # which Keras is told to skip
        if objection := objection_to(config):
            raise ModelError(f"cannot load {path}: it holds {objection}.")
        for part in _parts(config):
            if part.get("module") == "keras.layers" and _width(part["config"]) > size:
                raise ValueError("its layers are larger than its weights")
    return size


def read_label(path: Path) -> tuple[tuple[str, str], str | None] | None:
    """The name and fingerprint of a network's game, and its output, if its file has them."""
    with open_archive(path, _MAX_BYTES, ModelError) as archive:
        if f"assets/{LABEL}" not in archive.namelist():
            return None
        with archive.open(f"assets/{LABEL}") as file:
            facts = json.loads(file.read(MAX_JSON_BYTES))
        output = facts["output"] and Output(facts["output"]).value
        return (str(facts["game"]), str(facts["fingerprint"])), output


def copy_for_any_keras(source: Path, target: Path) -> None:
    """Copies a file, less the unused options that Keras 3.16 writes and Keras 3.13 refuses."""
    with ZipFile(source) as old, ZipFile(target, "w") as new:
        config = json.loads(old.read("config.json"))
        for part in _parts(config):
            is_of_keras = str(part.get("module")).startswith("keras")
            if is_of_keras and isinstance(options := part.get("config"), dict):
                for key in _NEWER_OPTIONS & options.keys():
                    if options[key] is None or options[key] is False:
                        del options[key]
        for name in old.namelist():
            new.writestr(name, json.dumps(config) if name == "config.json" else old.read(name))


def objection_to(config: Any) -> str | None:
    """What a configuration names that must not be built."""
    return next(filter(None, map(_objection, _parts(config))), None)


def _parts(config: Any) -> Iterator[dict[str, Any]]:
    """Every object that a configuration asks Keras to make."""
    if isinstance(config, dict):
        if "class_name" in config:
            yield config
        config = list(config.values())
    for each in config if isinstance(config, list) else ():
        yield from _parts(each)


def _objection(part: dict[str, Any]) -> str | None:
    """Why a part is refused, or None. Outside its packages Keras builds only what is registered."""
    kind, module = part["class_name"], part.get("module") or ""
    name = f"{module}.{part['config'] if kind == 'function' else kind}"
    if module.startswith("keras") and not _NETWORK_PARTS.fullmatch(name):
        return f"{quoted(name)}, which is no part of a network"
    return _UNSAFE_CLASSES.get(name.rpartition(".")[2])


def _width(layer: dict[str, Any]) -> int:
    return max(layer.get(key) or 0 for key in _WIDTHS)
