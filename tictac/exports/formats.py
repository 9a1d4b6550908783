"""`tictac.export`, and the formats that it can write."""

import os
import pkgutil
import re
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from tictac.core.registry import GameLike
from tictac.exports.library import bot
from tictac.exports.placing import check_free, place
from tictac.exports.source import Source
from tictac.exports.web import site
from tictac.support import checks
from tictac.support.errors import ModelError, SettingError, missing_extra


class Format(NamedTuple):
    """One way to ship a model."""

    maker: str
    """The function from a `Source` to the contents of its files, by their names or endings."""
    suffix: str | None
    """The ending of its main file, or None if the export is a folder."""
    objection: Callable[[Source], str | None] = lambda source: None
    packages: tuple[str, ...] = ()
    """The packages that it needs, which the extra of its name installs."""
    files: tuple[str, ...] = ()
    """Files that it always writes, so that a clash with the user's can be refused early."""


def _objection_to_codingame(source: Source) -> str | None:
    if not source.game.parts.bot:
        return f"CodinGame has no contest in {source.game}"
    return None if source.is_pattern else "a bot in one file runs only the pattern network"


SAVED_MODEL = "saved_model"
FORMATS = {
    SAVED_MODEL: Format("", None),
    "web": Format("tictac.exports.web.site:make", None, site.objection, files=("index.html",)),
    "c": Format("tictac.exports.library.files:make", None, bot.objection),
    "litert": Format(
        "tictac.exports.portable:make_litert", ".tflite", packages=("ai_edge_litert",)
    ),
    "onnx": Format(
        "tictac.exports.portable:make_onnx", ".onnx", packages=("tf2onnx", "onnxruntime")
    ),
    "codingame": Format("tictac.exports.codingame:make", ".c", _objection_to_codingame),
}


class Export(NamedTuple):
    """An export that has passed every check that can be made before writing."""

    name: str
    run: Callable[[], Path]


def export(
    model: Any,
    to: str | os.PathLike[str],
    name: str | None = None,
    *,
    format: str = SAVED_MODEL,
    game: GameLike | None = None,
    base_path: str | None = None,
    output: str | None = None,
    runtime: str | os.PathLike[str] | None = None,
) -> Path:
    """Ships a model, and returns the path of the folder or the file that was made.

    `model` is an installed model's name, a path, a run, or a Keras model with its `game`.
    A `saved_model` is the next version of `to/name`, and `base_path` is where the server will see
    `to`. For `web`, `to` becomes a static site, and for `c` the folder of a library. `litert`,
    `onnx` and `codingame` write one file in `to`, or `to` itself if it has their ending.

    `output` says what a network of your own returns, where the network does not show it. The site
    of a game in Python takes Pyodide and NumPy from the folder `runtime`, or else fetches them.

    >>> tictac.export("ut3-td", "site", format="web").name
    'site'
    """
    return prepare(Source(model, name, game, output, runtime), to, format, base_path).run()


def prepare(source: Source, to: str | os.PathLike[str], name: str, base_path: str | None) -> Export:
    """Checks an export in the format of this `name`, and writes nothing."""
    kind = FORMATS[checks.choice("format", name, FORMATS)]
    folder = Path(os.path.abspath(checks.path("to", to)))
    if source.runtime and not (name == "web" and bot.is_in_python(source.game)):
        raise SettingError("runtime is only for the site of a game in Python.")
    if name == SAVED_MODEL:
        from tictac.exports.saved_model.export import prepare_version

        return Export(source.name, prepare_version(source, folder, base_path).run)
    if base_path is not None:
        raise SettingError(f"base_path is for TF Serving, so {name} takes none.")
    if objection := kind.objection(source):
        others = [other for other, each in FORMATS.items() if not each.objection(source)]
        raise ModelError(
            f"{source.name} cannot be exported as {name}: {objection}. "
            f"Its formats are {', '.join(others)}."
        )
    if not all(map(find_spec, kind.packages)):
        raise missing_extra(name)
    stem = ""
    if kind.suffix and folder.suffix.lower() == kind.suffix and not folder.is_dir():
        folder, stem = folder.parent, folder.stem
    elif kind.suffix:
        stem = re.sub(r"[^\w-]+", "_", source.name)
    made = folder / f"{stem}{kind.suffix}" if kind.suffix else folder
    check_free(folder, [made.name] if kind.suffix else kind.files)

    def run() -> Path:
        if kind.packages:  # a converter needs TensorFlow, which `networks` loads quietly
            import_module("tictac.networks")
        files = pkgutil.resolve_name(kind.maker)(source)
        place(folder, {stem + ending: contents for ending, contents in files.items()})
        return made

    return Export(source.name, run)
