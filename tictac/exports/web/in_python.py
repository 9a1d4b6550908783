"""What the site of a game in Python has to download: Pyodide, NumPy, tictac and the rules."""

import io
import json
import logging
import re
import shutil
import subprocess
import tarfile
import tempfile
import zipfile
from importlib import metadata
from pathlib import Path

from tictac.core.game import Game
from tictac.core.survey import scale_of, temperatures_of
from tictac.engine import build, native
from tictac.exports.source import Source
from tictac.exports.web.modules import CannotShip, Modules
from tictac.exports.web.runtime import NUMPY, PYODIDE
from tictac.support.errors import ModelError, SettingError, printable

_SITE = Path(__file__).with_name("site")
BOT = _SITE / "python" / "bot.js"

_STDLIB, _PACKAGES, _GAME, _NOTICE = "python_stdlib.zip", "packages.zip", "game.zip", "NOTICE.txt"
_OF_PYODIDE = {
    "pyodide-loader.bin": "pyodide.mjs",
    "pyodide-runtime.bin": "pyodide.asm.mjs",
    "pyodide.asm.wasm": "pyodide.asm.wasm",
    "pyodide-lock.json": "pyodide-lock.json",
    _STDLIB: _STDLIB,
}
FILES = (*_OF_PYODIDE, _PACKAGES, _GAME, _NOTICE)

_NEEDLESS = re.compile(r"/(tests|f2py|include)/|\.(pyi|pxd|a)$|/$")
_UNUSED = ("cloudpickle", "filelock", "platformdirs")
"""tictac imports these for its processes and its files, of which a site has none."""
_STAND_IN = b"FileLock = None\n\n\ndef register_pickle_by_value(module):\n    pass\n"
_PLIES, _SECONDS = 12, 600

Files = dict[str, bytes]

_log = logging.getLogger(__name__)


def objection(game: Game) -> str | None:
    """Why some rules cannot go on a site, as far as their source shows."""
    try:
        Modules(game)
    except CannotShip as error:
        return str(error)
    return None


def make(source: Source) -> Files:
    """All of `FILES`, once the rules have been seen to play the same games in them."""
    if not (node := shutil.which("node")):
        raise SettingError("the site of a game in Python is tried in Node. Install Node.js.")
    modules = Modules(source.game)
    with tarfile.open(fileobj=io.BytesIO(PYODIDE.read(source.runtime))) as archive:
        members = {name: archive.extractfile(f"package/{own}") for name, own in _OF_PYODIDE.items()}
        files = {name: member.read() for name, member in members.items() if member}
    packages = _packages(NUMPY.read(source.runtime))
    files |= {
        _PACKAGES: _zipped(packages, zipfile.ZIP_STORED),
        _GAME: _zipped(_game(source, modules)),
        _NOTICE: BOT.with_name(_NOTICE).read_bytes(),
    }
    compiled = _rehearse(node, files, source.name)
    files[_STDLIB] = _zipped(_with_bytecode(_unzipped(files[_STDLIB]), compiled, ".zip/"))
    files[_PACKAGES] = _zipped(_with_bytecode(packages, compiled, "/site-packages/"))
    _log.warning(f"The site holds your source: {printable(', '.join(modules.files))}.")
    return files


def _game(source: Source, modules: Modules) -> Files:
    """What agents/in_browser.py reads. No module can have the name of any of the first three."""
    from tictac.networks.lowering import lowered

    network = lowered(source.network).with_weights(source.network.get_weights())
    facts = {
        "game": modules.text,
        "fingerprint": source.game.fingerprint,
        "needs": modules.needs,
        "scale": scale_of(source.game),
        "temperatures": temperatures_of(source.game),
        "output": source.output,
        "sizes": [network.outputs, network.workspace_size],
        "plies": _PLIES,
    }
    native.library(build.ANY_GAME)  # which brings the builds up to date
    return {
        "facts.json": json.dumps(facts).encode(),
        "network.bin": network.program.tobytes(),
        "engine.wasm": (build.BUILT / f"{build.ANY_GAME}.wasm").read_bytes(),
        **{name: file.read_bytes() for name, file in modules.files.items()},
    }


def _packages(wheel: bytes) -> Files:
    files = {name: each for name, each in _unzipped(wheel).items() if not _NEEDLESS.search(name)}
    for path in sorted([*build.PACKAGE.rglob("*.py"), build.PACKAGE / "__init__.pyi"]):
        files[path.relative_to(build.PACKAGE.parent).as_posix()] = path.read_bytes()
    for each in metadata.files("lazy_loader") or ():
        if each.name == "__init__.py" or each.name.startswith("LICENSE"):
            files[each.as_posix()] = each.read_binary()
    return files | {f"{name}.py": _STAND_IN for name in _UNUSED}


def _rehearse(node: str, files: Files, name: str) -> dict[str, str]:
    """Runs `in_browser.rehearse` on these files, with the site's own script."""
    scripts = {
        "package.json": (_SITE / "package.json").read_bytes(),
        "files.js": (_SITE / "files.js").read_bytes(),
        "own/bot.js": BOT.read_bytes(),
        "own/rehearsal.js": BOT.with_name("rehearsal.js").read_bytes(),
        "assets.js": b"export const ADDRESSES = {};",
    }
    with tempfile.TemporaryDirectory(prefix="tictac-") as folder:
        Path(folder, "own").mkdir()
        for path, contents in (files | scripts).items():
            Path(folder, path).write_bytes(contents)
        try:
            done = subprocess.run(
                [node, "own/rehearsal.js", *files],
                cwd=folder,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise ModelError(f"the rules of {name} take too long in Pyodide.") from None
        if not (result := Path(folder, "result.json")).exists():
            said = re.search(r"(?m)^[\w.]*Error.{,200}", done.stderr.decode(errors="replace"))
            cause = said[0] if said else "it stops"
            raise SettingError(f"Node cannot run Pyodide: {cause}. It takes Node 20 or later.")
        answer = json.loads(result.read_bytes())
    if isinstance(answer, str):
        hint = " A site has no files of yours but the modules that an `import` names."
        is_missing = re.search("(File|Module)NotFoundError", answer)
        raise ModelError(f"the rules cannot run in a browser: {answer}{hint * bool(is_missing)}")
    return dict(answer)


def _with_bytecode(files: Files, compiled: dict[str, str], root: str) -> Files:
    """Each module that has been compiled, as a `.pyc` in the place of its source."""
    own = {path.partition(root)[2]: code for path, code in compiled.items()}
    return dict(
        (f"{name}c", bytes.fromhex(own[name])) if name in own else (name, contents)
        for name, contents in files.items()
    )


def _unzipped(contents: bytes) -> Files:
    with zipfile.ZipFile(io.BytesIO(contents)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def _zipped(files: Files, method: int = zipfile.ZIP_DEFLATED) -> bytes:
    """It has no dates, so the same files give the same bytes."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, contents in files.items():
            archive.writestr(zipfile.ZipInfo(name), contents, method)
    return buffer.getvalue()
